//! The options that an outside engine declares. Most engines ignore a value that they cannot take, and say nothing.

use vibria_rules::text::{read_number, read_switch};

const KEYWORDS: [&str; 5] = ["type", "default", "min", "max", "var"];

/// One `option` line.
pub(super) struct Declaration {
    name: String,
    /// Each keyword, and the words after it.
    fields: Vec<(String, String)>,
}

impl Declaration {
    /// Reads what follows `option name`.
    pub fn parse(words: &[&str]) -> Self {
        let name_length = words.iter().position(|&word| word == "type").unwrap_or(words.len());
        let groups = words[name_length..].chunk_by(|_, next| !KEYWORDS.contains(next));
        let fields = groups.map(|group| (group[0].into(), group[1..].join(" "))).collect();
        Self { name: words[..name_length].join(" "), fields }
    }

    fn values(&self, keyword: &str) -> Vec<&str> {
        self.fields.iter().filter(|field| field.0 == keyword).map(|field| field.1.as_str()).collect()
    }

    /// The command that sets it, in the engine's own spelling, or what the value should have been.
    fn command(&self, value: &str) -> Result<String, String> {
        let name = &self.name;
        let refusal =
            |allowed: String| format!("its option '{name}' cannot be '{value}': it must be {allowed}");
        let value = match self.values("type")[..] {
            ["button"] => return Ok(format!("setoption name {name}")),
            ["check"] => read_switch(value).ok_or_else(|| refusal("true or false".into()))?.to_string(),
            ["spin"] => {
                let bound = |keyword| self.values(keyword).first().and_then(|text| read_number::<f64>(text));
                let min = bound("min").unwrap_or(f64::NEG_INFINITY);
                let max = bound("max").unwrap_or(f64::INFINITY);
                let number =
                    read_number::<i64>(value).filter(|&number| (min..=max).contains(&(number as f64)));
                number.ok_or_else(|| refusal(format!("a whole number from {min} to {max}")))?.to_string()
            }
            ["combo"] => {
                let choices = self.values("var");
                let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
                choice.ok_or_else(|| refusal(format!("one of {}", choices.join(", "))))?.to_string()
            }
            _ => value.into(),
        };
        Ok(format!("setoption name {name} value {value}"))
    }
}

/// The commands that give an engine these options, unless it cannot take them.
pub(super) fn commands(declared: &[Declaration], wanted: &[(String, String)]) -> Result<Vec<String>, String> {
    let find = |name: &str| declared.iter().find(|option| option.name.eq_ignore_ascii_case(name));
    let is_wanted = |name: &str| wanted.iter().any(|option| option.0.eq_ignore_ascii_case(name));
    let mut commands = Vec::new();
    for (name, value) in wanted {
        match find(name) {
            Some(option) => commands.push(option.command(value)?),
            None if name == "Threads" && value == "1" => {}
            None => {
                let names: Vec<_> = declared.iter().map(|option| option.name.as_str()).collect();
                return Err(format!("it has no option '{name}', only: {}", names.join(", ")));
            }
        }
    }
    // By the protocol, the one counts only with the other.
    if is_wanted("UCI_Elo")
        && !is_wanted("UCI_LimitStrength")
        && let Some(option) = find("UCI_LimitStrength")
    {
        commands.push(option.command("true")?);
    }
    Ok(commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_values_that_the_engine_declares_are_sent() {
        let declared = [
            "Skill Level type spin default 20 min 0 max 20",
            "UCI_Elo type spin default 1350 min 1350 max 2850",
            "UCI_LimitStrength type check default false",
            "Style type combo default Solid var Solid var Very Risky",
        ]
        .map(|line| Declaration::parse(&line.split(' ').collect::<Vec<_>>()));
        let sent = |name: &str, value: &str| {
            commands(&declared, &[(name.into(), value.into())])
                .map(|all| all.join("; ").replace("setoption name ", ""))
        };
        assert_eq!(sent("skill level", "1e1").unwrap(), "Skill Level value 10");
        assert_eq!(sent("UCI_LimitStrength", "True").unwrap(), "UCI_LimitStrength value true");
        assert_eq!(sent("UCI_Elo", "2000").unwrap(), "UCI_Elo value 2000; UCI_LimitStrength value true");
        assert_eq!(sent("Style", "very risky").unwrap(), "Style value Very Risky");
        assert_eq!(sent("Threads", "1").unwrap(), "");
        assert!(sent("UCI_Elo", "3000").unwrap_err().ends_with("from 1350 to 2850"));
        assert!(
            sent("Skill Level", "-1").is_err()
                && sent("Style", "Wild").is_err()
                && sent("Threads", "2").is_err()
        );
    }
}
