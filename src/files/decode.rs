//! Turning a file's bytes into UTF-8 text: unpacking gzip, and obeying a byte order mark.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use crate::common::error::{Error, Result};

pub(crate) type Input<'a> = Box<dyn Read + 'a>;

/// Unpacks `input` if it is gzipped, and converts it to UTF-8 if it starts with a UTF-16 byte order
/// mark. Other bytes pass through unchecked, because a comment may be in any encoding.
pub(crate) fn decode(mut input: Input<'_>) -> Result<Input<'_>> {
    let mut magic = Vec::new();
    read_more(&mut input, 2, &mut magic)?;
    let is_gzip = magic == [0x1f, 0x8b];
    let mut input: Input<'_> = Box::new(Cursor::new(magic).chain(input));
    if is_gzip {
        let packed = BufReader::with_capacity(1 << 15, CountingReader { input, bytes: 0 });
        input = Box::new(Gunzip { member: Some(GzDecoder::new(packed)), unpacked: 0 });
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)))
}

/// Appends `count` bytes to `buffer`, or fewer at the end of the input. Returns how many.
pub(crate) fn read_more(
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

/// The most times that gzip data may grow as it is unpacked. Ordinary text grows 5 to 50 times, and
/// a gzip bomb about 1,000 times. Blanks and comments are not stored, so the memory limit would not
/// stop a bomb that is made of them.
const MAX_EXPANSION: u64 = 200;
/// This many bytes are unpacked whatever the ratio.
const ALWAYS_UNPACKED: u64 = 32 << 20;

/// Whether `byte` stands for cells in plaintext, RLE, a map or MM2. Such bytes do not count towards
/// the limit, because a regular or nearly empty pattern compresses as well as a bomb.
fn is_cell_symbol(byte: u8) -> bool {
    matches!(byte, b'.' | b'*' | b'O' | b'o' | b'b' | b'$' | b'/' | b'@' | b'0'..=b'9')
        || matches!(byte, b'(' | b')' | b'S' | b'P')
}

/// Unpacks gzip data, and fails if it is damaged or grows more than [`MAX_EXPANSION`] times.
struct Gunzip<'a> {
    /// A file may have several members. It is `None` after the last.
    member: Option<GzDecoder<BufReader<CountingReader<'a>>>>,
    /// The unpacked bytes that count towards the limit.
    unpacked: u64,
}

impl Gunzip<'_> {
    /// Reads from one member after another. Zeros may follow a member, as tapes and some downloads
    /// pad files with them.
    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            if let read @ 1.. = member.read(buffer)? {
                return Ok(read);
            }
            let mut rest = self.member.take().expect("it was read").into_inner();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            self.member = (!rest.fill_buf()?.is_empty()).then(|| GzDecoder::new(rest));
        }
        Ok(0)
    }
}

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        let read = self.read_members(buffer).map_err(|error| match error.kind() {
            UnexpectedEof | InvalidInput | InvalidData => io::Error::other(Error::invalid(
                format!("the gzip data is cut short or damaged ({error})"),
            )),
            _ => error,
        })?;
        self.unpacked += read as u64;
        let Some(member) = &self.member else { return Ok(read) };
        let limit = ALWAYS_UNPACKED.max(MAX_EXPANSION * member.get_ref().get_ref().bytes);
        if self.unpacked > limit / 2 {
            // Each cell symbol is exempt from the limit, and so is one blank or line end beside it.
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
