//! Writing a file whole or not at all, and the rule for what it may replace.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{FileError, InFile};

/// What the name of a file that is still being written ends with.
const DRAFT_SUFFIX: &str = ".partial";
/// Enough of a file to tell its kind by.
const HEAD_BYTES: u64 = 256;
/// How each of our pictures begins, so that it can be told from a user's own.
pub const PICTURE_START: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" class="vibria""#;
/// A file with such a name would be taken for a format that we do not write.
const FOREIGN_EXTENSIONS: &str = "bz2 csv docx gif gz h5 jpeg jpg json jsonl npy npz onnx parquet pb pdf pkl png pt pth sgf tflite webp xlsx xz zip zst";

/// What a file is, which decides what it may replace.
///
/// Any file may take the place of nothing, or of an empty one. Beyond that it replaces only a file of its own kind,
/// and only if that kind can be made again. So nets and records, which may be all that is left of some work, never
/// replace anything.
#[derive(Clone, Copy, Debug)]
pub enum FileKind<'a> {
    /// A checkpoint outside a run.
    Net,
    /// A net in ONNX.
    Onnx,
    /// A net with its search, as source code.
    Bot,
    /// Games as NumPy's arrays.
    Arrays,
    /// Games or positions as text.
    Records,
    /// A picture in SVG.
    Picture,
    /// A book or an endgame table.
    Sealed {
        /// What to call it in a message.
        name: &'a str,
        /// The envelope that it is in.
        envelope: &'a crate::Envelope,
        /// The game that it is for, whose name comes first in the envelope.
        game: &'a str,
    },
    /// A file of an exported site.
    Site {
        /// The file that describes the site. If an export wrote it, the folder's files are that export's.
        description: &'a Path,
    },
    /// A file of a run, written by the trainer that holds the run's lock.
    Run,
}

impl FileKind<'_> {
    /// Why a file of this kind may not have the name of `path`, if it may not.
    pub(crate) fn misnomer(self, path: &Path) -> Option<String> {
        let format = match self {
            Self::Net => "a net is written as .safetensors or .onnx",
            Self::Bot => "a bot is written as .rs",
            Self::Records => {
                "records of games are written as .pgn or .ctl-pgn, and positions as .epd or .fen"
            }
            Self::Picture => "a picture is written as .svg",
            Self::Sealed { .. } => "this is a format of vibria's own",
            Self::Onnx | Self::Arrays | Self::Site { .. } | Self::Run => return None,
        };
        let extension = path.extension()?.to_str()?.to_lowercase();
        let is_foreign = FOREIGN_EXTENSIONS.split(' ').any(|foreign| foreign == extension);
        if is_foreign { Some(format!("vibria cannot write .{extension} here: {format}")) } else { None }
    }

    /// Why a file of this kind may not replace the one at `path`, if it may not.
    fn objection(self, path: &Path) -> Option<String> {
        let (may_replace, kind) = match self {
            Self::Run => return None,
            Self::Net | Self::Onnx | Self::Bot | Self::Arrays | Self::Records => {
                return Some("it already exists; choose a new file".into());
            }
            Self::Picture => (head(path).starts_with(PICTURE_START.as_bytes()), "picture of vibria's".into()),
            Self::Sealed { name, envelope, game } => {
                (envelope.is_for(&head(path), game), format!("{name} of {game}"))
            }
            Self::Site { description } => {
                (head(description).starts_with(br#"{"has_server""#), "file of an earlier export".into())
            }
        };
        if may_replace {
            None
        } else {
            Some(format!("it already exists, and is no {kind}; choose another name"))
        }
    }
}

/// Whether a file's name ends in a dot and this, in any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The first bytes of a file; none if it cannot be read.
pub(crate) fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    bytes
}

/// Where the bytes for a path go.
enum Destination {
    /// A device or a pipe, such as `/dev/stdout`, which keeps nothing and cannot be replaced.
    Stream,
    /// A file that is made or replaced, with any links followed.
    File(PathBuf),
}

fn destination(path: &Path, kind: FileKind<'_>) -> Result<Destination, FileError> {
    if let Some(misnomer) = kind.misnomer(path) {
        return Err(FileError::new(path, misnomer));
    }
    let Ok(existing) = fs::metadata(path) else { return Ok(Destination::File(path.into())) };
    if existing.is_dir() {
        return Err(FileError::new(path, "it is a folder; name a file"));
    }
    if !existing.is_file() {
        return Ok(Destination::Stream);
    }
    if existing.len() > 0
        && let Some(objection) = kind.objection(path)
    {
        return Err(FileError::new(path, objection));
    }
    Ok(Destination::File(fs::canonicalize(path).in_file(path)?))
}

/// Says whether [`write_file`] could write here, so that long work can fail before it begins. It leaves nothing.
pub fn check_writable(path: &Path, kind: FileKind<'_>) -> Result<(), FileError> {
    if let Destination::File(target) = destination(path, kind)? {
        let folder = nearest_existing(folder_of(&target));
        new_draft(&target, folder).in_file(path)?;
    }
    Ok(())
}

/// [`write_file`], for contents that are at hand.
pub fn write_bytes(path: &Path, kind: FileKind<'_>, bytes: &[u8]) -> Result<(), FileError> {
    write_file(path, kind, |output| output.write_all(bytes).in_file(path))
}

/// Writes a file, if its [`FileKind`] allows it to take the place of what is there, and makes the folders for it.
///
/// After a crash at any moment the file is whole: either the old one or the new. A failed write leaves nothing behind.
///
/// ```
/// use vibria_storage::{FileKind, write_bytes};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("games.pgn");
/// write_bytes(&path, FileKind::Records, b"1. e4 *")?;
/// assert!(write_bytes(&path, FileKind::Picture, b"<svg/>").is_err());
/// assert_eq!(std::fs::read(&path)?, b"1. e4 *");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_file<E: From<FileError>>(
    path: &Path,
    kind: FileKind<'_>,
    fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    let Destination::File(target) = destination(path, kind)? else {
        let mut stream = BufWriter::new(File::options().append(true).open(path).in_file(path)?);
        fill(&mut stream)?;
        return Ok(stream.flush().in_file(path)?);
    };
    // The folders are made last, so that a failure leaves none.
    let draft = new_draft(&target, nearest_existing(folder_of(&target))).in_file(path)?;
    let mut output = BufWriter::new(draft.as_file());
    fill(&mut output)?;
    output.flush().in_file(path)?;
    drop(output);
    // Filling can take long, and something may have taken the name meanwhile.
    destination(path, kind)?;
    Ok(put_in_place(draft, &target).in_file(path)?)
}

fn new_draft(target: &Path, folder: &Path) -> io::Result<NamedTempFile> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    // A name may be too long to add to.
    let prefix = format!("{name:.40}.");
    // Opening it here gives it the usual permissions, which a temporary file lacks.
    tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(DRAFT_SUFFIX)
        .make_in(folder, |path| File::create_new(path))
}

fn put_in_place(draft: NamedTempFile, target: &Path) -> io::Result<()> {
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions.
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    draft.as_file().sync_all()?;
    let folder = folder_of(target);
    // A folder that was there when the draft was begun may since have been moved, and must not be made again.
    if folder_of(draft.path()).exists() {
        fs::create_dir_all(folder)?;
    }
    draft.persist(target)?;
    match File::open(folder)?.sync_all() {
        // Some file systems cannot sync a folder.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."))
}

/// Whether this is what a killed process was in the middle of writing.
pub(crate) fn is_draft(path: &Path) -> bool {
    path.to_string_lossy().ends_with(DRAFT_SUFFIX)
}
