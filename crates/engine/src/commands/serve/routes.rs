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
use hyper::{Method, Request, Response, StatusCode, Uri};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use vibria_players::{GameHandle, Loader, ToDevice};

use super::READ_TIMEOUT;
use super::guard::Guard;
use super::run::{Run, Runs};
use crate::Program;
use crate::site::{self, DESCRIPTION_FILE, Description};

const MAX_BODY_BYTES: usize = 1 << 20;
/// The analysis view runs two searches while an engine plays.
const MIN_SEARCHES: usize = 3;
const MAX_CHORES: usize = 4;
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
    runs: Runs,
    searches: Arc<Semaphore>,
    /// For all other work, which is brief.
    chores: Arc<Semaphore>,
    games: &'static [GameHandle],
    to_device: Option<ToDevice>,
}

/// hyper drops a request's future when its connection closes, and this then ends its search.
#[derive(Default)]
struct AbandonOnDrop(Arc<AtomicBool>);

impl Drop for AbandonOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Routes {
    pub fn new(program: Program, runs: Runs, guard: Guard, cores: usize) -> Result<Self> {
        let mut description = Description::new(program.games, true);
        description.runs = runs.descriptions();
        let mut files =
            HashMap::from([(DESCRIPTION_FILE.into(), (JSON, serde_json::to_vec(&description)?.into()))]);
        for asset in &site::PAGE {
            files.insert(asset.name.into(), (asset.media_type, asset.read()?.into_owned().into()));
        }
        Ok(Self {
            guard,
            files,
            runs,
            searches: Arc::new(Semaphore::new(cores.max(MIN_SEARCHES))),
            chores: Arc::new(Semaphore::new(MAX_CHORES)),
            games: program.games,
            to_device: program.loader.to_device,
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
        let missing = || refusal(StatusCode::NOT_FOUND, "there is no such page");
        let is_reading = [Method::GET, Method::HEAD].contains(request.method());
        match path {
            "api/desk" if request.method() == Method::POST => self.ask_engine(request).await,
            _ if path == "api/desk" || !is_reading => {
                Err(refusal(StatusCode::METHOD_NOT_ALLOWED, "api/desk takes POST, and all else takes GET"))
            }
            "api/run" => {
                let run = self.run(request.uri()).ok_or_else(missing)?;
                work(&self.chores, move || run.progress()).await
            }
            "api/run/games" => {
                let run = self.run(request.uri()).ok_or_else(missing)?;
                work(&self.chores, move || run.recent_games()).await
            }
            _ => {
                self.files.get(if path.is_empty() { "index.html" } else { path }).cloned().ok_or_else(missing)
            }
        }
    }

    /// The run that `?run=N` names, counting from 0, or else the first.
    fn run(&self, address: &Uri) -> Option<Arc<Run>> {
        let number = address.query().and_then(|query| query.strip_prefix("run=")).unwrap_or("0");
        self.runs.get(number.parse().ok()?)
    }

    async fn ask_engine(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        let body = read_body(request.into_body()).await?;
        let request =
            vibria_browser::Request::parse(&body).map_err(|cause| refusal(StatusCode::BAD_REQUEST, cause))?;
        let abandon = AbandonOnDrop::default();
        let is_abandoned = Arc::clone(&abandon.0);
        let games = self.games;
        let to_device = self.to_device;
        let runs = self.runs.clone();
        let places = if request.needs_engine() { &self.searches } else { &self.chores };
        let job = move || {
            let started = Instant::now();
            let elapsed = || if is_abandoned.load(Relaxed) { Duration::MAX } else { started.elapsed() };
            let read = |name: &str| runs.checkpoint(name);
            let loader = Loader { read: &read, to_device };
            vibria_browser::answer(&request, games, loader, &elapsed).map_err(anyhow::Error::msg)
        };
        work(places, job).await
    }
}

/// A body that is too long is still read to its end, because a client that is cut off never sees the answer.
async fn read_body(mut body: Incoming) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    let declared = body.size_hint().lower();
    let read = async {
        while let Some(frame) = body.frame().await {
            if let Some(data) = frame?.data_ref()
                && bytes.len() <= MAX_BODY_BYTES
            {
                bytes.extend_from_slice(data);
            }
        }
        Ok::<(), hyper::Error>(())
    };
    match timeout(READ_TIMEOUT, read).await {
        _ if declared.max(bytes.len() as u64) > MAX_BODY_BYTES as u64 => {
            Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is longer than the limit of 1 MB"))
        }
        Ok(read) => read.map(|()| bytes).map_err(|error| refusal(StatusCode::BAD_REQUEST, error)),
        Err(_) => Err(refusal(
            StatusCode::REQUEST_TIMEOUT,
            format!("the body did not arrive within {READ_TIMEOUT:?}"),
        )),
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
