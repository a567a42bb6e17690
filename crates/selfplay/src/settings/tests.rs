use std::path::Path;
use std::time::Duration;

use super::*;

fn resolve(assignment: &str) -> Result<Settings, SettingsError> {
    let mut overrides = Overrides::default();
    overrides.add_assignment("--set", assignment)?;
    Settings::for_new_run("cescacs", &overrides, false).map(|found| found.0)
}

#[test]
fn every_preset_is_valid_and_the_main_one_lists_every_setting() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../configs");
    for entry in folder.read_dir().unwrap().flatten().filter(|entry| entry.path().is_file()) {
        let mut overrides = Overrides::default();
        overrides.add_file(&entry.path()).unwrap();
        Settings::for_new_run(overrides.game().unwrap(), &overrides, false).unwrap();
    }
    let listed: Settings = toml::from_str(include_str!("../../../../configs/cescacs.toml")).unwrap();
    for key in listed.to_toml().lines().filter_map(|line| Some(line.split_once(" = ")?.0)) {
        assert!(include_str!("../../../../configs/cescacs.toml").contains(&format!("\n{key} = ")), "{key}");
    }
}

#[test]
fn values_of_each_type_are_taken_and_survive_being_stored() {
    assert_eq!(resolve("training.reuse=3").unwrap().training.reuse, 3.0);
    assert_eq!(resolve("search.algorithm=puct").unwrap().search.algorithm, Algorithm::Puct);
    assert_eq!(resolve("training.horizon=40").unwrap().training.horizon, Horizon::Iterations(40));
    for (typed, plain) in [
        ("replay.most_positions=1e6", "replay.most_positions=1000000"),
        ("optimiser.learning_rate=.001", "optimiser.learning_rate=0.001"),
        ("gate.strict=True", "gate.strict=true"),
        ("gate.strict=yes", "gate.strict=true"),
        ("game=C'escacs", "game=cescacs"),
    ] {
        assert_eq!(resolve(typed), resolve(plain));
    }
    for assignment in
        ["training.horizon=90m", "training.horizon=auto", "gate.strict=true", "training.td_lambda=0.7"]
    {
        let settings = resolve(assignment).unwrap();
        assert_eq!(toml::from_str::<Settings>(&settings.to_toml()).unwrap(), settings);
    }
}

#[test]
fn a_bad_setting_is_named_with_the_reason() {
    for (assignment, expected) in [
        (
            "selfplay.simulatons=3",
            "unknown setting 'selfplay.simulatons'; did you mean 'selfplay.simulations'?",
        ),
        ("training.learning_rate=1", "did you mean 'optimiser.learning_rate'?"),
        ("reus=1", "did you mean 'training.reuse'?"),
        ("training.td_lambda=1.5", "training.td_lambda cannot be 1.5: it must be from 0 to 1"),
        ("optimiser.weight_decay=2.", "it must be from 0 to 1"),
        ("training.reuse=nan", "training.reuse cannot be nan"),
        ("net.position_width=100", "it must be a multiple of 16"),
        ("selfplay.simulations=many", "selfplay.simulations cannot be \"many\""),
        ("selfplay.simulations=2.5", "selfplay.simulations cannot be 2.5"),
        ("search.algorithm=uct", "`puct` or `gumbel`"),
        ("default_time=soon", "such as 30s"),
        ("training.horizon=never", "a number of iterations"),
        ("game=connect4", "these settings are for connect4, not cescacs"),
        ("net.architecture=dense", "expected one of nnue, sparse, resnet"),
        ("net.channels=20", "it must be a multiple of 16"),
        ("teacher.player=random", "a teacher is alphabeta, net:PATH or none"),
        ("teacher.player=alfabeta", "did you mean 'alphabeta'?"),
        ("teacher.player=net:a,nodes=9", "see selfplay.simulations"),
        ("seed", "'seed' is not KEY=VALUE"),
    ] {
        let message = resolve(assignment).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn the_horizon_is_the_first_budget_and_only_ever_stretches() {
    let minutes = |count: u64| Horizon::Time(Span(Duration::from_secs(60 * count)));
    assert_eq!(Horizon::FirstBudget.stretched(minutes(30), 0.0), minutes(30));
    assert_eq!(minutes(30).stretched(minutes(20), 0.3), minutes(30));
    assert_eq!(minutes(30).stretched(minutes(45), 1.0), minutes(45));
    assert_eq!(minutes(30).stretched(Horizon::Iterations(9), 0.3), minutes(30));
    assert_eq!(minutes(30).stretched(Horizon::Iterations(9), 1.0), Horizon::Iterations(9));

    let training = Training { decay_share: 0.5, final_rate_share: 0.05, ..Settings::general("any").training };
    assert_eq!(
        [0.0, 0.5, 0.75, 1.0, 2.0].map(|progress| training.rate_share(progress)),
        [1.0, 1.0, 0.5, 0.05, 0.05]
    );
}

#[test]
fn a_gpu_gets_the_resnet_preset_unless_the_user_has_chosen() {
    let choice = |game, overrides: &Overrides, has_gpu| {
        let (settings, preset) = Settings::for_new_run(game, overrides, has_gpu).unwrap();
        (settings.net.architecture.name(), preset.name)
    };
    let none = Overrides::default();
    let mut sparse = Overrides::default();
    let mut file = Overrides::default();
    sparse.add_assignment("--set", "net.architecture=sparse").unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../configs/cescacs-small.toml");
    file.add_file(Path::new(path)).unwrap();

    assert_eq!(choice("cescacs", &none, true), ("resnet", "configs/cescacs-gpu.toml".into()));
    assert_eq!(choice("cescacs", &none, false), ("nnue", "configs/cescacs.toml".into()));
    assert_eq!(choice("cescacs", &sparse, true), ("sparse", "configs/cescacs.toml".into()));
    assert_eq!(choice("cescacs", &file, true), ("nnue", path.into()));
    assert_eq!(choice("tictactoe", &none, true), ("nnue", "configs/tictactoe.toml".into()));
}

#[test]
fn a_named_preset_suits_the_game_and_the_machine_and_lies_beneath_the_users_changes() {
    let choice = |game, name: &str, has_gpu| {
        let mut overrides = Overrides { preset: Some(name.into()), ..Overrides::default() };
        overrides.add_assignment("--set", "training.batch_size=7").unwrap();
        let (settings, preset) = Settings::for_new_run(game, &overrides, has_gpu)?;
        assert_eq!(settings.training.batch_size, 7);
        Ok::<_, SettingsError>(format!("{} {}", settings.net.architecture.name(), preset.name))
    };
    assert_eq!(choice("connect4", "resnet", true).unwrap(), "resnet configs/connect4-resnet.toml");
    assert_eq!(choice("cescacs", "resnet", true).unwrap(), "resnet configs/cescacs-gpu.toml");
    assert_eq!(choice("cescacs", "resnet", false).unwrap(), "resnet configs/any-game/resnet.toml");
    assert_eq!(choice("breakthrough", "AlphaZero", false).unwrap(), "resnet configs/any-game/alphazero.toml");
    assert_eq!(choice("cescacs", "long", true).unwrap(), "nnue configs/any-game/long.toml");
    assert!(
        choice("chess", "lung", false).unwrap_err().cause.contains("alphazero, long, muzero, polish, resnet")
    );
}

#[test]
fn the_teacher_plays_every_game_at_first_and_then_fades_out() {
    let mut teacher = resolve("teacher.player=alphabeta,nodes=50").unwrap().teacher;
    let count =
        |teacher: &Teacher, first: u64| (first..first + 500).filter(|&id| teacher.plays(id, 1)).count();
    let [all, most, few, none] = [0, 500, 1000, 1500].map(|first| count(&teacher, first));
    assert!(all == 500 && (340..410).contains(&most) && (90..160).contains(&few) && none == 0);
    teacher.fade_games = 0;
    assert_eq!([0, 500].map(|first| count(&teacher, first)), [500, 0]);
    assert_eq!(count(&Settings::general("any").teacher, 0), 0);
}
