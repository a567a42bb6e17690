use vibria_rules::{AnyHistory, Rules};

/// Reads `position` commands. Each repeats the whole game, so only what is new since the last is parsed.
pub(super) struct PositionReader {
    rules: &'static Rules,
    /// None after a bad command, so that no search answers for the wrong position.
    history: Option<AnyHistory>,
    start: String,
    moves: Vec<String>,
}

impl PositionReader {
    pub fn new(rules: &'static Rules) -> Self {
        Self { rules, history: Some(rules.start()), start: "startpos".into(), moves: Vec::new() }
    }

    pub fn history(&self) -> Option<&AnyHistory> {
        self.history.as_ref()
    }

    pub fn forget(&mut self) {
        self.history = None;
    }

    pub fn read(&mut self, words: &[&str]) -> Result<(), String> {
        let previous = self.history.take();
        let start_length = words.iter().position(|&word| word == "moves").unwrap_or(words.len());
        let start = match &words[..start_length] {
            ["startpos"] => "startpos".into(),
            ["fen", text @ ..] => text.join(" "),
            _ => return Err("position takes 'startpos' or 'fen TEXT', then optionally 'moves ...'".into()),
        };
        let moves = words.get(start_length + 1..).unwrap_or_default();
        let continues =
            start == self.start && moves.get(..self.moves.len()).is_some_and(|known| self.moves == known);
        let mut history = match previous {
            Some(history) if continues => history,
            _ => {
                self.moves.clear();
                self.rules.parse(&start).map_err(|error| error.to_string())?
            }
        };
        self.start = start;
        for &text in &moves[self.moves.len()..] {
            let number = self.moves.len() + 1;
            let legal_move = history.parse_move(text).map_err(|error| format!("move {number}: {error}"))?;
            history.play(legal_move);
            self.moves.push(text.into());
        }
        self.history = Some(history);
        Ok(())
    }
}
