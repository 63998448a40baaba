//! From a file's bytes to its text: gzip, byte order marks and UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::common::error::{Error, Result};

pub(crate) type Input<'a> = Box<dyn Read + 'a>;

/// Unpacks and transcodes `input`. Bytes that are not UTF-8 pass through, for comments may hold any.
pub(super) fn decode(mut input: Input<'_>) -> Result<Input<'_>> {
    let mut magic = Vec::new();
    read_more(&mut input, 2, &mut magic)?;
    let is_gzip = magic == [0x1f, 0x8b];
    let mut input: Input<'_> = Box::new(Cursor::new(magic).chain(input));
    if is_gzip {
        let decoder = MultiGzDecoder::new(CountingReader { input, bytes: 0 });
        input = Box::new(Gunzip { decoder, unpacked: 0 });
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)))
}

/// Appends `count` bytes to `buffer`, or fewer at the end of the input. Returns how many.
pub(super) fn read_more(
    input: &mut Input<'_>,
    count: usize,
    buffer: &mut Vec<u8>,
) -> Result<usize> {
    let read = input.take(count as u64).read_to_end(buffer);
    read.map_err(|error| error.downcast::<Error>().unwrap_or_else(Error::from))
}

struct CountingReader<'a> {
    input: Input<'a>,
    bytes: u64,
}

impl Read for CountingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer).inspect(|&read| self.bytes += read as u64)
    }
}

/// Blanks and comments take no memory, so only a limit on unpacking stops a bomb made of them.
/// Text packs about 5 to 50 times, and a bomb about 1,000 times.
const MAX_EXPANSION: u64 = 200;
const ALWAYS_UNPACKED: u64 = 32 << 20;

/// A pattern that is regular or nearly empty packs as well as a bomb does. These are the symbols
/// of its cells in plaintext, RLE, maps and MM2, and they do not count towards the limit.
fn is_cell_symbol(byte: u8) -> bool {
    matches!(byte, b'.' | b'*' | b'O' | b'o' | b'b' | b'$' | b'/' | b'@' | b'0'..=b'9')
        || matches!(byte, b'(' | b')' | b'S' | b'P')
}

struct Gunzip<'a> {
    decoder: MultiGzDecoder<CountingReader<'a>>,
    /// The unpacked bytes that count towards the limit.
    unpacked: u64,
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        let read = self.decoder.read(buffer).map_err(|error| match error.kind() {
            UnexpectedEof | InvalidInput | InvalidData => io::Error::other(Error::invalid(
                format!("the gzip data is cut short or damaged ({error})"),
            )),
            _ => error,
        })?;
        self.unpacked += read as u64;
        let limit = ALWAYS_UNPACKED.max(MAX_EXPANSION * self.decoder.get_ref().bytes);
        if self.unpacked > limit / 2 {
            // Each symbol also pays for one blank or line end beside it.
            let symbols = buffer[..read].iter().filter(|&&byte| is_cell_symbol(byte)).count();
            self.unpacked -= (2 * symbols).min(read) as u64;
        }
        if self.unpacked > limit {
            return Err(io::Error::other(Error::limit(format!(
                "the gzip data unpacks to over {} MiB of blanks or comments, and to over \
                 {MAX_EXPANSION} times its size, which is the limit; if you trust the file, \
                 unpack it with gunzip first",
                ALWAYS_UNPACKED >> 20
            ))));
        }
        Ok(read)
    }
}
