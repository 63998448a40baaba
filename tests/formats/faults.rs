//! Each kind of malformed file is refused with its line and its cause.

use lifebench::{ErrorKind, ReadOptions, read};

use crate::mangled::PATTERNS;
use crate::support::{gzip, refusal};

fn assert_refused(cases: &[(&str, u64, &str)]) {
    for &(file, line, cause) in cases {
        let error = read(file.as_bytes(), &ReadOptions::default()).expect_err(file);
        assert_eq!(
            (error.kind(), error.line()),
            (ErrorKind::Invalid, Some(line)),
            "{file}: {error}"
        );
        assert!(error.to_string().contains(cause), "{file}: {error}");
    }
}

#[test]
fn malformed_rle() {
    assert_refused(&[
        ("x = 1, y = 1\no$\n1 2o!", 3, "followed by a space"),
        ("x = 1, y = 1\n2 o!", 2, "followed by a space"),
        ("x = 1, y = 1\n0o!", 2, "starts with 0"),
        ("x = 1, y = 1\no3", 2, "the end of the file"),
        ("x = 1, y = 1\n18446744073709551616b!", 2, "64 bits"),
        ("x = 1, y = 1\n9223372036854775808bo!", 2, "9223372036854775808 does not fit"),
        ("x = 1, y = 1\n9223372036854775808$o!", 2, "does not fit"),
        ("x = 1, y = 1\no/o!", 2, "`/` has no meaning"),
        ("x = 1, y = 1\no€!", 2, "`€` has no meaning"),
        ("x = 1, y = 1\no\x1b[2J!", 2, "`\\u{1b}` has no meaning"),
        ("x = 1, y = 1\no\nx = 1, y = 1\no!", 3, "`=` has no meaning"),
        ("x = 1, y = 1\n2O!", 2, "state 15"),
        ("x = 1, y = 1\npA!", 2, "state 25"),
        ("x = 1, y = 1\np\nA!", 3, "state 25"),
        ("x = 1, y = 1, rule = LifeHistory\nAF!", 2, "state 6"),
        ("x = 1, y = 1, rule = LifeHistory\nAG!", 2, "state 7"),
        ("x = three, y = 1\no!", 1, "`three` is not a size"),
        ("x = 3, y = 1, rule = B3/S23 3o!", 1, "runs into the data"),
        ("#C\n#r 23/39\nx = 1, y = 1\no!", 2, "`23/39`"),
        ("#CXRLE Pos=1\no!", 1, "expected 2"),
        ("#CXRLE Pos=0,9223372036854775808\no!", 1, "64 bits"),
        ("#CXRLE Gen=-1\no!", 1, "not a whole number"),
        ("#N a name\n#C and a comment\n", 2, "no pattern"),
    ]);
}

#[test]
fn malformed_pictures() {
    assert_refused(&[
        ("!Name\n.O\n.X\n", 3, "`X` has no meaning"),
        ("!Name\n. O\n", 2, "` ` has no meaning"),
        ("!Name\nOO\n O\n", 3, "not indented like the first"),
        ("!c\n2.O\n3\nO", 3, "no symbol"),
        ("###\n# glider\n.#.", 2, "cannot be a comment"),
        (".O.\n#..", 2, "`#` has no meaning"),
        ("#N/A,1,0,0\n1,1,0,0", 1, "error value"),
        ("0 1 0 0\n1 1 0", 2, "has 3 cells"),
        ("#Life 1.05\n#P 1\n*\n", 2, "expected 2"),
        ("#Life 1.05\n*\n#R 23/36\n", 3, "before the cells"),
        ("#Life 1.05\n#P 9223372036854775807 0\n**\n", 3, "does not fit"),
        ("#Life 1.05\n0 0\n", 2, "`0` has no meaning"),
    ]);
}

#[test]
fn malformed_coordinates() {
    assert_refused(&[
        ("#Life 1.06\n0 0\n1\n", 3, "expected 2"),
        ("#Life 1.06\n0 0 0\n", 2, "expected 2"),
        ("0 0\n1 2 3\n", 2, "expected 2"),
        ("0 0 0\n1 2\n", 2, "expected 3"),
        ("1 2 3 4\n", 1, "expected 2"),
        ("1 2.000\n", 1, "may be thousands"),
        ("1 1e300\n", 1, "not a whole number"),
        ("1,2\n(3),4\n", 2, "write a minus sign"),
        ("x,y\n#N/A,2\n1,2\n", 2, "error value"),
        ("1,2\n#DIV/0!,2\n", 2, "error value"),
        ("1.5 2\n", 1, "`1.5` is not a whole number"),
        ("0 0\n0 -9223372036854775809\n", 2, "64 bits"),
        ("# coords=cube\n2 1 1\n1 1 1\n", 3, "add up to 3, and those before them to 4"),
        ("# coords=axial\n9223372036854775807 1\n", 2, "64 bits"),
        ("# coords=polar\n1 1\n", 1, "`polar`"),
        ("# rule=B3/S23\n1 2 3\n", 2, "need a 3D rule"),
    ]);
}

#[test]
fn malformed_macrocell() {
    assert_refused(&[
        ("[M2]\n*$\n4 2 0 0 0\n", 3, "node 2 has not been defined"),
        ("[M2]\n*$\n4 1 0 0 0\n5 2 1 0 0\n", 4, "whose level is 3"),
        ("[M2]\n*$\n4 1 0 0\n", 3, "expected 5"),
        ("[M2]\n*$\n4 -1 0 0 0\n", 3, "negative"),
        ("[M2]\n0 0 0 0 0\n", 2, "below 1"),
        ("[M2]\n4000000000 0 0 0 0\n", 2, "the most is"),
        ("[M2]\n........*$\n", 2, "larger than 8 x 8"),
        ("[M2]\n$$$$$$$$*$\n", 2, "larger than 8 x 8"),
        ("[M2]\n.o$\n", 2, "`o` has no meaning"),
        ("[M2]\n1 0 2 0 0\n", 2, "state 2"),
        ("[M2]\n#R LifeHistory\n1 0 6 0 0\n", 3, "state 6"),
        ("[M2]\n#R WireWorld\n1 0 2 0 0\n", 2, "`WireWorld`"),
    ]);
}

#[test]
fn malformed_rle3_apgcode_and_mm2() {
    assert_refused(&[
        ("3D version=2\no!", 1, "version `2`"),
        ("3D size=5 pos=4,0,0\nx=2 y=1 z=1\n2o!", 2, "does not fit in a cube of side 5"),
        ("3D size=0\no!", 1, "side 0"),
        ("3D size=5\nx=1 y=1 z=1 rule=B3/S23\no!", 3, "needs a 3D rule"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", 1, "holds no cells"),
        ("ov_p1024", 1, "holds no cells"),
        ("xs4_", 1, "holds no cells"),
        ("xq4_15y", 1, "bare y"),
        ("xq4_15-3", 1, "`-` has no meaning"),
        ("xs4_33\nxp2_7\n", 2, "one pattern"),
        ("(alive (Z Z))", 1, "three numbers"),
        ("(alive (Z Z (T Z)))", 1, "three numbers"),
        ("(alive (Z Z $x))", 1, "`$x` is not a whole number"),
        ("(alive (Z Z Z))\n(alive (Z Z 1))", 2, "add up to 1"),
        ("(alive (Z Z Z))\n(other (", 2, "`)` is missing"),
        ("(alive (Z Z Z)))", 1, "closes nothing"),
        ("(alive (Z Z (S 9223372036854775807)))", 1, "64 bits"),
        ("(define x 1)", 1, "no `(alive"),
    ]);
}

#[test]
fn files_of_other_kinds_are_named() {
    assert_refused(&[
        ("#MCell 4.00\n#RULE 23/3\n#L 3A", 1, "MCell file with the rule `23/3`"),
        ("@RULE WireWorld\n", 1, "rule table"),
        ("PK\x03\x04", 1, "zip archive"),
        ("\n<html>", 1, "web page"),
        ("{\\rtf1 x = 3", 1, "plain text"),
        ("\n\n404: Not Found\n", 3, "`404: Not Found`"),
        ("bob\n", 1, "no known format"),
        ("12345\n", 1, "no known format"),
    ]);
}

#[test]
fn a_file_of_nothing_is_not_an_empty_universe() {
    for file in [&b""[..], b" \r\n\t", b"\xef\xbb\xbf", b"\xff\xfe", &gzip("")] {
        assert!(refusal(file).to_string().contains("empty"), "{file:?}");
    }
}

#[test]
fn gzip_that_is_cut_anywhere_or_fails_its_checksum_is_refused() {
    let whole = gzip(PATTERNS[0]);
    for length in 2..whole.len() {
        assert!(refusal(&whole[..length]).to_string().contains("gzip"), "{length} bytes");
    }
    // The checksum lies far behind the end of the pattern.
    let mut damaged = gzip(format!("3o!\n{}", "a remark\n".repeat(400_000)));
    let checksum = damaged.len() - 8;
    damaged[checksum] ^= 1;
    assert!(refusal(damaged).to_string().contains("gzip"));
}
