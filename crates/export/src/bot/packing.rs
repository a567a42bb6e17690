//! Weights as text. Each row is rounded to a step of its own, and Rice-coded at six bits a character.
//!
//! A row is a step's code, which is 0 if it is all zeros, and then its Rice parameter and its numbers.

const BITS_PER_CHARACTER: usize = 6;
/// The 64 characters from here on need no escape in a raw string.
const FIRST_CHARACTER: u8 = b'#';
const STEP_BITS: u32 = 6;
const MAX_STEP_CODE: f32 = 63.0;
const RICE_BITS: u32 = 4;
/// Codes to a halving of the step. The step of code 0 would be 4.
const CODES_PER_OCTAVE: f32 = 4.0;
const COARSEST_STEP: f32 = 4.0;
/// The search for the finest steps that fit is between these codes, for a row that every position reads.
const FINENESS_RANGE: (f32, f32) = (0.0, 60.0);
const BISECTIONS: usize = 12;

pub(super) struct Row {
    pub values: Vec<f32>,
    /// How often it is read.
    pub importance: f32,
    pub is_of_table: bool,
}

pub(super) struct Packed {
    pub text: String,
    /// [`Bot::error`](super::Bot::error).
    pub error: f32,
}

/// The rows at the finest steps that fit, if any do.
pub(super) fn pack(rows: &[Row], max_characters: usize) -> Option<Packed> {
    let (mut fits, mut too_fine) = FINENESS_RANGE;
    let mut best = None;
    for _ in 0..BISECTIONS {
        let fineness = (fits + too_fine) / 2.0;
        let packed = pack_at(rows, fineness);
        if packed.text.len() <= max_characters {
            fits = fineness;
            best = Some(packed);
        } else {
            too_fine = fineness;
        }
    }
    best
}

fn pack_at(rows: &[Row], fineness: f32) -> Packed {
    let mut bits = Vec::new();
    let mut squared_errors = 0.0;
    let mut squares = f32::MIN_POSITIVE;
    for row in rows {
        // For a given length the mean error is least if a step goes as the inverse root of its row's importance.
        let code =
            (fineness + CODES_PER_OCTAVE * row.importance.sqrt().log2()).clamp(1.0, MAX_STEP_CODE) as u32;
        let step = COARSEST_STEP * (-(code as f32) / CODES_PER_OCTAVE).exp2();
        let levels: Vec<i32> = row.values.iter().map(|value| (value / step).round() as i32).collect();
        add_row(&mut bits, code, &levels);
        for (value, &level) in row.values.iter().zip(&levels).filter(|_| row.is_of_table) {
            squared_errors += row.importance * (value - level as f32 * step).powi(2);
            squares += row.importance * value.powi(2);
        }
    }
    let character = |bits: &[bool]| {
        let number = bits.iter().rev().fold(0, |number, &bit| number << 1 | u8::from(bit));
        char::from(FIRST_CHARACTER + number)
    };
    Packed {
        text: bits.chunks(BITS_PER_CHARACTER).map(character).collect(),
        error: (squared_errors / squares).sqrt(),
    }
}

fn add_row(bits: &mut Vec<bool>, step_code: u32, levels: &[i32]) {
    if levels.iter().all(|&level| level == 0) {
        add_number(bits, 0, STEP_BITS);
        return;
    }
    // 0, −1, 1, −2 and so on become 0, 1, 2, 3.
    let numbers: Vec<u32> = levels.iter().map(|&level| (level << 1 ^ level >> 31) as u32).collect();
    let length = |&rice: &u32| numbers.iter().map(|number| u64::from(rice + (number >> rice))).sum::<u64>();
    let rice = (0..1 << RICE_BITS).min_by_key(length).expect("there are parameters");
    add_number(bits, step_code, STEP_BITS);
    add_number(bits, rice, RICE_BITS);
    for number in numbers {
        bits.resize(bits.len() + (number >> rice) as usize, true);
        bits.push(false);
        add_number(bits, number, rice);
    }
}

/// Its lowest bits, the lowest first.
fn add_number(bits: &mut Vec<bool>, number: u32, count: u32) {
    bits.extend((0..count).map(|place| number >> place & 1 == 1));
}
