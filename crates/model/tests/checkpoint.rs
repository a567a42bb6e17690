//! Checkpoints come back whole, or are refused with the reason.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vibria_model::resnet::Resnet;
use vibria_model::sparse::Sparse;
use vibria_model::{
    Checkpoint, CheckpointError, Encodings, NetSize, NetSpec, Provenance, Tensor, Tensors, Weights,
};
use vibria_rules::{Connect4, TicTacToe};

fn untrained(spec: NetSpec) -> Weights {
    let encoding = Encodings::of::<TicTacToe>().newest(spec.architecture.input_kind());
    Weights::random(spec, encoding, &mut Xoshiro256PlusPlus::seed_from_u64(1))
}

fn read(bytes: &[u8]) -> Result<Checkpoint, CheckpointError> {
    Checkpoint::from_bytes(bytes, &Encodings::of::<TicTacToe>())
}

fn checkpoint() -> Checkpoint {
    let provenance = Provenance { games: 12, settings: "seed = 1".into(), ..Provenance::default() };
    let mut checkpoint = Checkpoint::new(untrained(NetSpec::new(&Sparse, NetSize::default())), provenance);
    checkpoint.optimiser.insert("context.mean".into(), Tensor::new(vec![2], vec![0.5, -1.0]));
    checkpoint.run_state = Some("{}".into());
    checkpoint
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().to_string()
}

#[test]
fn everything_comes_back() {
    assert_eq!(read(&checkpoint().to_bytes()), Ok(checkpoint()));
}

#[test]
fn any_cut_or_altered_byte_is_noticed() {
    let bytes = checkpoint().to_bytes();
    for place in (0..1500).chain((1500..bytes.len()).step_by(997)) {
        assert!(refusal(&bytes[..place]).contains("damaged"));
        let mut altered = bytes.clone();
        altered[place] ^= 1;
        assert!(read(&altered).is_err(), "byte {place}");
    }
}

#[test]
fn another_game_or_a_later_format_is_refused_by_name() {
    let mut bytes = checkpoint().to_bytes();
    let message = Checkpoint::from_bytes(&bytes, &Encodings::of::<Connect4>()).unwrap_err().to_string();
    assert_eq!(message, "it is a net for tictactoe, not connect4");

    let field = br#""format_version":"1""#;
    let place = bytes.windows(field.len()).position(|window| window == field).unwrap();
    bytes[place + field.len() - 2] = b'7';
    assert_eq!(refusal(&bytes), "it needs a newer vibria, as its format version is 7, not 1");
}

#[test]
fn wrong_surplus_missing_and_diverged_tensors_are_refused_by_name() {
    let check = |change: fn(&mut Tensors), expected: &str| {
        let weights = checkpoint().weights;
        let mut tensors = weights.tensors().clone();
        change(&mut tensors);
        let error: CheckpointError = Weights::new(weights.spec(), weights.encoding(), tensors).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    };
    check(
        |all| drop(all.insert("value_bias".into(), Tensor::new(vec![1], vec![0.0]))),
        "'value_bias' is [1] and should be [3]",
    );
    check(|all| drop(all.insert("extra".into(), Tensor::new(vec![1], vec![0.0]))), "surplus tensor 'extra'");
    check(|all| drop(all.remove("context")), "'context' is missing");
    check(
        |all| drop(all.insert("value_bias".into(), Tensor::new(vec![3], vec![f32::NAN; 3]))),
        "'value_bias' holds NaN",
    );
}

#[test]
fn a_resnet_comes_back_and_one_of_another_size_is_refused() {
    let tower = |blocks| NetSpec::new(&Resnet, NetSize { blocks, channels: 16, ..NetSize::default() });
    let weights = untrained(tower(2));
    let stored = Checkpoint::new(weights.clone(), Provenance::default());
    assert_eq!(read(&stored.to_bytes()), Ok(stored));

    for (blocks, expected) in
        [(1, "surplus tensor 'block1."), (3, "is missing"), (usize::MAX, "1 to 64 blocks")]
    {
        let error = Weights::new(tower(blocks), weights.encoding(), weights.tensors().clone()).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_compact_checkpoint_keeps_three_digits_of_every_weight() {
    let whole = checkpoint();
    let compact = read(&whole.to_compact_bytes()).unwrap();
    let values = |checkpoint: &Checkpoint| -> Vec<f32> {
        checkpoint.weights.tensors().values().flat_map(Tensor::values).copied().collect()
    };
    assert!(values(&whole).iter().zip(values(&compact)).all(|(a, b)| (a - b).abs() <= 1e-3 * a.abs() + 1e-7));
    assert!(compact.weights != whole.weights && compact.provenance == whole.provenance);
}
