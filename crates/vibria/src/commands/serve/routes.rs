//! What the server answers. No part of a request ever becomes a path or a command.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use vibria_desk::Errand;
use vibria_players::{GameTask, Playable};

use super::PATIENCE;
use super::guard::Guard;
use super::run::{Run, RunLoader};
use crate::games::Games;
use crate::site::{self, DESCRIPTION_FILE, Description};

const MAX_BODY_BYTES: usize = 1 << 20;
/// The analysis view runs two searches while an engine plays.
const MIN_SEARCHES: usize = 3;
/// How long a search waits for its turn.
const QUEUE_TIME: Duration = Duration::from_secs(3);
const JSON: &str = "application/json";

type Reply = (&'static str, Bytes);
type Refusal = (StatusCode, String);

fn refusal(status: StatusCode, cause: impl Display) -> Refusal {
    (status, cause.to_string())
}

pub(super) struct Routes {
    guard: Guard,
    files: HashMap<String, Reply>,
    run: Option<Arc<Run>>,
    searches: Arc<Semaphore>,
    /// For all other work, which is brief.
    chores: Arc<Semaphore>,
    answer: fn(Option<String>, Answer<'_>) -> Result<String>,
    recent_games: fn(&Run) -> Result<String>,
}

struct Answer<'a>(Errand<'a>);

impl GameTask for Answer<'_> {
    type Output = Result<String>;

    fn run<G: Playable>(self) -> Result<String> {
        self.0.run::<G>().map_err(anyhow::Error::msg)
    }
}

/// hyper drops a request's future when its connection closes, and this then ends its search.
#[derive(Default)]
struct Interest(Arc<AtomicBool>);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Routes {
    pub fn new<Offered: Games>(run: Option<Run>, guard: Guard, cores: usize) -> Result<Self> {
        let mut description = Description::new::<Offered>(true)?;
        description.run_game = run.as_ref().map(|run| run.game.clone());
        let mut files =
            HashMap::from([(DESCRIPTION_FILE.into(), (JSON, serde_json::to_vec(&description)?.into()))]);
        for asset in &site::PAGE {
            files.insert(asset.name.into(), (asset.media_type, asset.read()?.into_owned().into()));
        }
        Ok(Self {
            guard,
            files,
            run: run.map(Arc::new),
            searches: Arc::new(Semaphore::new(cores.max(MIN_SEARCHES))),
            chores: Arc::new(Semaphore::new(4)),
            answer: |game, answer| Offered::run(game, answer),
            recent_games: |run| Offered::run(Some(run.game.clone()), run),
        })
    }

    pub async fn respond(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let (status, (media_type, body)) = match self.route(request).await {
            Ok(reply) => (StatusCode::OK, reply),
            Err((status, cause)) => {
                (status, (JSON, serde_json::json!({ "error": cause }).to_string().into()))
            }
        };
        let mut response = Response::new(Full::new(body));
        *response.status_mut() = status;
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, "no-store"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::X_FRAME_OPTIONS, "DENY"),
        ];
        response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }

    async fn route(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        self.guard.admit(request.headers()).map_err(|cause| refusal(StatusCode::FORBIDDEN, cause))?;
        let path = request.uri().path().trim_start_matches('/');
        let recent_games = self.recent_games;
        let missing = || refusal(StatusCode::NOT_FOUND, "there is no such page");
        let run = self.run.clone();
        let is_reading = [Method::GET, Method::HEAD].contains(request.method());
        match path {
            "api/desk" if request.method() == Method::POST => self.ask_desk(request).await,
            _ if path == "api/desk" || !is_reading => {
                Err(refusal(StatusCode::METHOD_NOT_ALLOWED, "api/desk takes POST, and all else takes GET"))
            }
            "api/run" => run.map(|run| work(&self.chores, move || run.progress())).ok_or_else(missing)?.await,
            "api/run/games" => {
                run.map(|run| work(&self.chores, move || recent_games(&run))).ok_or_else(missing)?.await
            }
            _ => {
                self.files.get(if path.is_empty() { "index.html" } else { path }).cloned().ok_or_else(missing)
            }
        }
    }

    async fn ask_desk(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        let body = read_body(request.into_body()).await?;
        let request =
            vibria_desk::Request::parse(&body).map_err(|cause| refusal(StatusCode::BAD_REQUEST, cause))?;
        let interest = Interest::default();
        let answer = self.answer;
        let loader = RunLoader(self.run.clone());
        let is_abandoned = Arc::clone(&interest.0);
        work(if request.needs_engine() { &self.searches } else { &self.chores }, move || {
            let started = Instant::now();
            let elapsed = || if is_abandoned.load(Relaxed) { Duration::MAX } else { started.elapsed() };
            answer(Some(request.game().into()), Answer(Errand::new(&request, &loader, &elapsed)))
        })
        .await
    }
}

/// A body that is too long is still read to its end, because a client that is cut off never sees the answer.
async fn read_body(mut body: Incoming) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    let declared = body.size_hint().lower();
    let read = async {
        while let Some(frame) = body.frame().await {
            bytes.extend(frame?.data_ref().filter(|_| bytes.len() <= MAX_BODY_BYTES).into_iter().flatten());
        }
        Ok::<(), hyper::Error>(())
    };
    match timeout(PATIENCE, read).await {
        _ if declared.max(bytes.len() as u64) > MAX_BODY_BYTES as u64 => {
            Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is longer than the limit of 1 MB"))
        }
        Ok(read) => read.map(|()| bytes).map_err(|error| refusal(StatusCode::BAD_REQUEST, error)),
        Err(_) => {
            Err(refusal(StatusCode::REQUEST_TIMEOUT, format!("the body did not arrive within {PATIENCE:?}")))
        }
    }
}

/// Runs a job that gives JSON on a thread of its own, once it has one of the `places`.
async fn work(
    places: &Arc<Semaphore>,
    job: impl FnOnce() -> Result<String> + Send + 'static,
) -> Result<Reply, Refusal> {
    let place = timeout(QUEUE_TIME, Arc::clone(places).acquire_owned()).await;
    let place =
        place.map_err(|_| refusal(StatusCode::SERVICE_UNAVAILABLE, "the server is busy; try again"))?;
    let outcome = tokio::task::spawn_blocking(move || (job(), place).0).await;
    let answer = outcome
        .map_err(|_| refusal(StatusCode::INTERNAL_SERVER_ERROR, "internal failure, please report it"))?;
    answer.map(|json| (JSON, json.into())).map_err(|cause| refusal(StatusCode::BAD_REQUEST, cause))
}
