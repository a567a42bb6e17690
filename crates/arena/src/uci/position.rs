use vibria_rules::{Game, History};

/// Reads `position` commands. Each repeats the whole game, so only what is new since the last is parsed.
pub(super) struct PositionReader<G: Game> {
    /// None after a bad command, so that no search answers for the wrong position.
    history: Option<History<G>>,
    start: String,
    moves: Vec<String>,
}

impl<G: Game> Default for PositionReader<G> {
    fn default() -> Self {
        Self { history: Some(History::default()), start: "startpos".into(), moves: Vec::new() }
    }
}

impl<G: Game> PositionReader<G> {
    pub fn history(&self) -> Option<&History<G>> {
        self.history.as_ref()
    }

    pub fn read(&mut self, words: &[&str]) -> Result<(), String> {
        let previous = self.history.take();
        let (start, moves) =
            words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
        let start = match start {
            ["startpos"] => "startpos".into(),
            ["fen", text @ ..] => text.join(" "),
            _ => return Err("position takes 'startpos' or 'fen TEXT', then optionally 'moves ...'".into()),
        };
        let moves = moves.get(1..).unwrap_or_default();
        let continues =
            start == self.start && moves.get(..self.moves.len()).is_some_and(|known| self.moves == known);
        let mut history = match previous.filter(|_| continues) {
            Some(history) => history,
            None => {
                self.moves.clear();
                History::parse(&start).map_err(|error| error.to_string())?
            }
        };
        self.start = start;
        for &text in &moves[self.moves.len()..] {
            history.play_text(text).map_err(|error| format!("move {}: {error}", self.moves.len() + 1))?;
            self.moves.push(text.into());
        }
        self.history = Some(history);
        Ok(())
    }
}
