//! MM2 programs, in which a hexagon is a fact over Peano numbers: `(alive ((S (S Z)) (S Z) Z))`.

use std::io::Write;

use super::coordinates::{Axes, cube_cell, read_comment};
use super::input::{Builder, Context};
use super::output::{Output, ReadingOrder};
use super::syntax::integer;
use crate::common::error::{Error, Result};
use crate::files::Scanner;
use crate::life::Universe;
use crate::life::hex::Cube;

pub(super) fn read(scanner: &mut Scanner<'_>, context: &mut Context<'_>) -> Result<Universe> {
    let mut is_pattern = false;
    let first = scanner.read_comments(b';', |line, number| {
        is_pattern |= read_comment(line, number, context)?.is_some();
        Ok(())
    })?;
    let mut builder = Builder::new(context.choose_rule(Axes::Cube.default_rule())?, context);
    let mut tokens = Tokens { scanner, at: 0, ended: first.is_none(), word: Vec::new() };
    while let Some(token) = tokens.next()? {
        match token {
            Token::Open => {
                if let Some(cube) = tokens.fact()? {
                    builder.add_cell(cube_cell(cube, context)?)?;
                    is_pattern = true;
                }
            }
            Token::Close => return Err(Error::invalid("a `)` closes nothing")),
            Token::Word => {}
        }
    }
    if !is_pattern {
        return Err(Error::invalid("the MM2 program has no `(alive (q r s))` fact"));
    }
    Ok(builder.finish(context))
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Open,
    Close,
    /// Its text is in [`Tokens::word`].
    Word,
}

/// A tokeniser. The parser is not recursive, because a Peano number can nest deeper than the stack
/// allows.
struct Tokens<'a, 'b> {
    scanner: &'a mut Scanner<'b>,
    /// An offset in the scanner's piece.
    at: usize,
    ended: bool,
    word: Vec<u8>,
}

const LONGEST_WORD: usize = 1024;

impl Tokens<'_, '_> {
    /// Reads a fact from after its `(`. Returns its coordinates if it is an `alive` fact.
    fn fact(&mut self) -> Result<Option<[i64; 3]>> {
        let mut token = self.inside_fact()?;
        if token == Token::Word && self.word == b"alive" {
            self.expect(Token::Open)?;
            let cube = [self.number()?, self.number()?, self.number()?];
            self.expect(Token::Close)?;
            self.expect(Token::Close)?;
            return Ok(Some(cube));
        }
        let mut depth = 1u64;
        loop {
            depth = depth + u64::from(token == Token::Open) - u64::from(token == Token::Close);
            if depth == 0 {
                return Ok(None);
            }
            token = self.inside_fact()?;
        }
    }

    /// Reads a number: `Z` or an integer, inside any depth of `(S ...)` to add 1 and `(P ...)` to
    /// subtract 1.
    fn number(&mut self) -> Result<i64> {
        let (mut depth, mut offset) = (0u64, 0);
        let mut token = self.inside_fact()?;
        while token == Token::Open {
            self.expect(Token::Word)?;
            offset += match &self.word[..] {
                b"S" => 1,
                b"P" => -1,
                _ => return Err(malformed()),
            };
            depth += 1;
            token = self.inside_fact()?;
        }
        let base = match (token, &self.word[..]) {
            (Token::Word, b"Z") => 0,
            (Token::Word, word) => integer(&String::from_utf8_lossy(word))?,
            _ => return Err(malformed()),
        };
        (0..depth).try_for_each(|_| self.expect(Token::Close))?;
        base.checked_add(offset).ok_or_else(|| Error::invalid("a number does not fit in 64 bits"))
    }

    fn expect(&mut self, token: Token) -> Result<()> {
        if self.inside_fact()? == token { Ok(()) } else { Err(malformed()) }
    }

    fn inside_fact(&mut self) -> Result<Token> {
        self.next()?.ok_or_else(|| Error::invalid("the file ends inside a fact; a `)` is missing"))
    }

    fn next(&mut self) -> Result<Option<Token>> {
        while let Some(byte) = self.peek()? {
            self.at += 1;
            match byte {
                b'(' => return Ok(Some(Token::Open)),
                b')' => return Ok(Some(Token::Close)),
                b';' | b'\n' => (self.ended, self.at) = (!self.scanner.next_line()?, 0),
                _ if byte.is_ascii_whitespace() => {}
                _ => return self.rest_of_word(byte).map(|()| Some(Token::Word)),
            }
        }
        Ok(None)
    }

    /// Reads the word that starts with `first`. A string is one word, up to its closing quote or
    /// the end of its line.
    fn rest_of_word(&mut self, first: u8) -> Result<()> {
        self.word.clear();
        self.word.push(first);
        let (mut in_string, mut escaped) = (first == b'"', false);
        while let Some(byte) = self.peek()? {
            if byte == b'\n' || !in_string && (byte.is_ascii_whitespace() || b"();".contains(&byte))
            {
                break;
            }
            in_string &= escaped || byte != b'"';
            escaped = !escaped && byte == b'\\';
            if self.word.len() == LONGEST_WORD && first != b'"' {
                return Err(Error::invalid(format!("a word is longer than {LONGEST_WORD} bytes")));
            }
            self.word.extend((first != b'"').then_some(byte));
            self.at += 1;
        }
        // Facts that are not understood are skipped, so this would hide an `alive` fact or the
        // rule.
        if self.word.windows(2).any(|pair| pair == "\u{a0}".as_bytes()) {
            return Err(Error::invalid("the line has a no-break space; replace it with a space"));
        }
        Ok(())
    }

    /// The next byte, which is `\n` at the end of a line.
    fn peek(&mut self) -> Result<Option<u8>> {
        while !self.ended && self.at == self.scanner.piece().len() && self.scanner.next_piece()? {
            self.at = 0;
        }
        Ok((!self.ended).then(|| self.scanner.piece().get(self.at).copied().unwrap_or(b'\n')))
    }
}

fn malformed() -> Error {
    Error::invalid("an `alive` fact must hold three numbers, as in (alive ((S Z) Z (P Z)))")
}

/// The largest number that is written in Peano form, whose length grows with its value. Larger
/// numbers are written as plain integers.
const LARGEST_PEANO: u64 = 10_000;

pub(super) fn write(
    universe: &Universe,
    cells: &ReadingOrder<'_>,
    cube_sum: i64,
    output: &mut Output<'_>,
) -> Result<()> {
    writeln!(output, "; rule={} gen={} coords=cube", universe.rule, universe.generation)?;
    cells.for_each_cell(|cell| {
        let Cube { q, r, s } = Cube::from_cell(cell, cube_sum)?;
        Ok(writeln!(output, "(alive ({} {} {}))", peano(q), peano(r), peano(s))?)
    })
}

fn peano(number: i64) -> String {
    if number.unsigned_abs() > LARGEST_PEANO {
        return number.to_string();
    }
    let (step, depth) = (if number < 0 { "(P " } else { "(S " }, number.unsigned_abs() as usize);
    format!("{}Z{}", step.repeat(depth), ")".repeat(depth))
}
