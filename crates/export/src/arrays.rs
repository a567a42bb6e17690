//! A net's inputs as rectangular arrays.

use std::io::{self, Write};

use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use vibria_model::{FeatureBatch, Grid, GridBatch, InputKind, Inputs};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Fills up the lists that are shorter than a batch's longest. As an index it means a table's last row.
pub(crate) const PADDING: i32 = -1;

/// Arrays by name.
pub type Arrays = Vec<(&'static str, Array)>;

/// Numbers in row-major order.
#[allow(missing_docs)]
pub struct Array {
    pub shape: Vec<usize>,
    pub numbers: Numbers,
}

/// An array's numbers, by their type.
#[allow(missing_docs)]
pub enum Numbers {
    U8(Vec<u8>),
    I32(Vec<i32>),
    U64(Vec<u64>),
    F32(Vec<f32>),
}

impl Array {
    pub(crate) fn new(shape: &[usize], numbers: Numbers) -> Self {
        Self { shape: shape.into(), numbers }
    }
}

/// The inputs that an exported net takes.
pub fn arrays_of_inputs(inputs: &Inputs) -> Arrays {
    let encoding = inputs.encoding();
    match encoding.kind() {
        InputKind::Features => {
            arrays_of_features(inputs.features(), encoding.input_shape().features_per_move)
        }
        InputKind::Planes => arrays_of_planes(inputs.planes(), encoding.grid()),
    }
}

/// The width of the arrays that have a place for each move.
pub(crate) fn most_moves(move_counts: &[usize]) -> usize {
    move_counts.iter().copied().fold(1, usize::max)
}

/// Cuts `items` into rows of these lengths, and fills each up to `width`.
pub(crate) fn padded<T: Copy>(
    mut items: impl Iterator<Item = T>,
    lengths: impl Iterator<Item = usize>,
    width: usize,
    padding: T,
) -> Vec<T> {
    let mut table = Vec::new();
    for length in lengths {
        table.extend(items.by_ref().take(length));
        table.resize(table.len() + width - length, padding);
    }
    table
}

fn arrays_of_features(batch: &FeatureBatch, per_move: usize) -> Arrays {
    let count = batch.move_counts().len();
    let lengths = || batch.positions().map(|(own, _)| own.len());
    let most_features = lengths().fold(1, usize::max);
    let own = batch.positions().flat_map(|(own, _)| own).map(|&feature| feature.into());
    let own = padded(own, lengths(), most_features, PADDING);

    let moves = most_moves(batch.move_counts());
    let lengths = batch.move_counts().iter().map(|count| count * per_move);
    let of_moves = batch.positions().flat_map(|(_, of_moves)| of_moves).map(|&feature| feature.into());
    let of_moves = padded(of_moves, lengths, moves * per_move, PADDING);
    vec![
        ("position_features", Array::new(&[count, most_features], Numbers::I32(own))),
        ("move_features", Array::new(&[count, moves, per_move], Numbers::I32(of_moves))),
    ]
}

fn arrays_of_planes(batch: &GridBatch, grid: Grid) -> Arrays {
    let mut planes = Vec::with_capacity(8 * batch.planes().len());
    for position in batch.planes().chunks(grid.position_bytes()) {
        for plane in 0..grid.planes {
            planes.extend(position.chunks(grid.planes / 8).map(|cell| cell[plane / 8] >> (plane % 8) & 1));
        }
    }
    let moves = most_moves(batch.move_counts());
    let parts = batch.moves().iter().flat_map(|address| [address.origin, address.destination, address.kind]);
    let lengths = batch.move_counts().iter().map(|count| 3 * count);
    let addresses = padded(parts.map(i32::from), lengths, 3 * moves, PADDING);
    vec![
        ("planes", Array::new(&[batch.len(), grid.planes, grid.rows, grid.columns], Numbers::U8(planes))),
        ("moves", Array::new(&[batch.len(), moves, 3], Numbers::I32(addresses))),
    ]
}

/// Writes them as `numpy.savez_compressed` does.
pub fn write_npz(arrays: &Arrays, output: &mut dyn Write) -> io::Result<()> {
    let mut archive = ZipWriter::new_stream(output);
    for (name, Array { shape, numbers }) in arrays {
        let options = SimpleFileOptions::default().large_file(true).compression_level(Some(1));
        archive.start_file(format!("{name}.npy"), options)?;
        let mut member = io::BufWriter::new(&mut archive);
        match numbers {
            Numbers::U8(numbers) => write_npy(shape, numbers, &mut member)?,
            Numbers::I32(numbers) => write_npy(shape, numbers, &mut member)?,
            Numbers::U64(numbers) => write_npy(shape, numbers, &mut member)?,
            Numbers::F32(numbers) => write_npy(shape, numbers, &mut member)?,
        }
        member.flush()?;
    }
    archive.finish()?;
    Ok(())
}

fn write_npy<T: AutoSerialize + Copy>(shape: &[usize], numbers: &[T], output: impl Write) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let mut writer = WriteOptions::new().default_dtype().shape(&shape).writer(output).begin_nd()?;
    writer.extend(numbers.iter().copied())?;
    writer.finish()
}
