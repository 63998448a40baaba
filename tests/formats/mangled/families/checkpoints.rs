//! A checkpoint whose checksums match must either be refused or be resumable, whatever it holds.
//!
//! An input is the JSON of a head and then its parts, with [`BETWEEN`] between them.

use std::fs;
use std::path::Path;

use lifebench::soak::{self, Settings, Soak};
use lifebench::{Backend, Control, Options, ReadOptions};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::life::assert_sound;
use super::{Choices, MEMORY, accepted};

const BETWEEN: &[u8] = b"<next file>";

pub fn seeds() -> Vec<Vec<u8>> {
    macro_rules! stored {
        ($folder:literal: $($file:literal)*) => {{
            let files: &[&[u8]] = &[$(include_bytes!(concat!(
                "../../../soak/format-1/", $folder, "/checkpoint-000002.", $file
            ))),*];
            files.join(BETWEEN).into_iter().skip_while(|&byte| byte != b'{').collect()
        }};
    }
    vec![
        stored!("blocks": "head" "0.cells"),
        stored!("tree": "head" "0.mc"),
        stored!("ranks": "head" "0.cells" "1.cells" "2.cells"),
        stored!("ranks-3d": "head" "0.cells" "1.cells"),
    ]
}

pub fn checkpoint(choices: Choices, input: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    save(input, folder.path())?;
    let mut options = ReadOptions::default();
    options.memory = MEMORY;
    let loaded = accepted(soak::open(folder.path(), &options))?;
    assert_sound(&loaded)?;

    let mut settings = Settings::default();
    let name = choices.pick(0, &["dense", "hashlife", "changes"]).unwrap_or("tiles");
    settings.engine = name.parse::<Backend>().unwrap().into();
    settings.options = Options::default().with_memory(MEMORY);
    let soak = accepted(Soak::start(folder.path(), None, &settings, &mut |_| {}));
    let stopped = Control::new();
    stopped.stop();
    soak.and_then(|soak| accepted(soak.run(&stopped, &mut |_| {})));
    Some(())
}

/// Writes the files, with the sizes and checksums that `docs/checkpoints.md` asks for.
fn save(input: &[u8], folder: &Path) -> Option<()> {
    let mut files = Vec::new();
    let mut rest = input;
    while let Some(at) = rest.windows(BETWEEN.len()).position(|bytes| bytes == BETWEEN) {
        files.push(rest[..at].to_vec());
        rest = &rest[at + BETWEEN.len()..];
    }
    files.push(rest.to_vec());
    let mut head: Value = serde_json::from_slice(&files.remove(0)).ok()?;
    let parts = head.get_mut("parts")?.as_array_mut()?;
    for (index, (part, mut file)) in parts.iter_mut().zip(files).enumerate() {
        let (extension, checksum) = match part["kind"] == "tree" {
            true => ("mc", xxh3_64(&file)),
            false => ("cells", seal_chunks(&mut file)?),
        };
        part.as_object_mut()?.insert("bytes".into(), file.len().into());
        part["checksum"] = format!("{checksum:016x}").into();
        fs::write(folder.join(format!("checkpoint-000002.{index}.{extension}")), file).unwrap();
    }
    let head = head.to_string();
    let head = format!("lifebench checkpoint {:016x}\n{head}", xxh3_64(head.as_bytes()));
    fs::write(folder.join("checkpoint-000002.head"), head).unwrap();
    Some(())
}

/// Corrects each chunk's length and checksum, and returns the checksum of their headers.
fn seal_chunks(file: &mut [u8]) -> Option<u64> {
    let (mut rest, mut headers) = (file.get_mut("lifebench cells\n".len()..)?, Vec::new());
    while let Some((header, tail)) = rest.split_first_chunk_mut::<80>() {
        let length = u64::from_le_bytes(*header.first_chunk()?).min(tail.len() as u64);
        let (payload, tail) = tail.split_at_mut(length as usize);
        header[..16]
            .copy_from_slice([length, xxh3_64(payload)].map(u64::to_le_bytes).as_flattened());
        headers.extend(*header);
        rest = tail;
    }
    Some(xxh3_64(&headers))
}
