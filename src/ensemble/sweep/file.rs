//! The CSV file of a sweep: resuming from it, and adding up several.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::check::Checked;
use super::report::{Sums, SweepReport};
use super::run::{COLUMNS, DEFAULT_LIMIT, Run, Setting};
use crate::ensemble::work_file::{Purpose, open_if_there, read_rows};
use crate::{Error, Result, files};

/// Visits the runs in a file. Their settings have no number of generations.
fn read_runs(
    input: impl Read,
    purpose: Purpose,
    mut visit: impl FnMut(Run) -> Result<()>,
) -> Result<()> {
    // Parsing a rule takes far longer than the rest of a row, and most rows have the last one's.
    let mut last: Option<([String; 3], Arc<Setting>)> = None;
    read_rows(input, ("sweep", &COLUMNS), purpose, |fields| {
        let texts = [fields.text("rule")?, fields.text("size")?, fields.text("density")?];
        let setting = match &last {
            Some((same, setting)) if *same == texts => setting,
            _ => &last.insert((texts.map(str::to_owned), Setting::parse(fields)?.into())).1,
        };
        visit(Run::parse(Arc::clone(setting), fields)?)
    })
}

/// The length of `file` without a last row that a kill has cut short, and whether it is in the form
/// in which rows are appended. A row is whole if it ends in the 16 digits of a digest.
fn whole_length(mut file: &File) -> Result<(u64, bool)> {
    const LONGEST_ROW: u64 = 4096;
    let (header, mut head, mut tail) = (Run::csv_header() + "\n", Vec::new(), Vec::new());
    file.take(header.len() as u64).read_to_end(&mut head)?;
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(LONGEST_ROW)))?;
    file.read_to_end(&mut tail)?;
    file.rewind()?;
    let last_line = tail.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let fields = last_line.rsplit(|&byte| byte == b',');
    let is_whole =
        fields.clone().count() >= COLUMNS.len() && fields.map(<[u8]>::len).next() >= Some(16);
    Ok(match head == header.as_bytes() {
        true if !is_whole => (length - last_line.len() as u64, true),
        _ => (length, false),
    })
}

/// Passes the runs in the file at `path` to `accept`, and opens the file for more. Nothing changes
/// on the disk unless `accept` takes every run.
pub fn resume(path: &Path, mut accept: impl FnMut(Run) -> Result<()>) -> Result<BufWriter<File>> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        return Err(
            Error::invalid("a sweep cannot add rows to a gzip file").in_file(path.display())
        );
    }
    let open = || {
        let old = open_if_there(path)?;
        let (length, is_ours) = old.as_ref().map_or(Ok((0, false)), whole_length)?;
        match old {
            Some(old) if is_ours => {
                read_runs(old.take(length), Purpose::Resuming, accept)?;
                File::options().write(true).open(path)?.set_len(length)?;
            }
            // Another program has saved the file, so it is written again in our own form.
            old => files::save(path, |output| {
                let mut output = BufWriter::new(output);
                writeln!(output, "{}", Run::csv_header())?;
                let copy = |run: Run| run.write(&mut output).and_then(|()| accept(run));
                old.map(|old| read_runs(old, Purpose::Resuming, copy)).transpose()?;
                Ok(output.flush()?)
            })?,
        }
        Result::<_>::Ok(BufWriter::new(File::options().append(true).open(path)?))
    };
    open().map_err(|error| error.in_file(path.display()))
}

/// Adds up the runs in some files. A run that comes again is left out.
pub fn merge(
    paths: &[impl AsRef<Path>],
    visit: &mut dyn FnMut(&Run) -> Result<()>,
) -> Result<SweepReport> {
    let (mut sums, mut places) = (Vec::<Sums>::new(), HashMap::new());
    // The number of generations that was asked for, once a row has shown it.
    let mut asked: Option<Option<u64>> = None;
    let mut add = |run: Run| {
        let generations = Some(run.generation).filter(|&last| Some(last) != run.lifespan());
        let could_be_either = run.cycle.is_none() && run.generation == DEFAULT_LIMIT;
        let known = if could_be_either { asked } else { Some(*asked.get_or_insert(generations)) };
        if known.is_some_and(|known| known != generations && !(could_be_either && known.is_none()))
        {
            return Err(Error::invalid(
                "this run has another number of generations than earlier ones",
            ));
        }
        let place = *places.entry(run.setting.name.clone()).or_insert_with(|| {
            sums.push(Sums::new(Arc::clone(&run.setting)));
            sums.len() - 1
        });
        if !sums[place].seeds.contains(run.seed) {
            sums[place].add(&run);
            visit(&run)?;
        }
        Ok(())
    };
    for path in paths.iter().map(AsRef::as_ref) {
        let mut read = || {
            let file = File::open(path)?;
            let length = if file.metadata()?.is_file() { whole_length(&file)?.0 } else { u64::MAX };
            read_runs(file.take(length), Purpose::Merging, &mut add)
        };
        read().map_err(|error| error.in_file(path.display()))?;
    }
    let mut points = Vec::from_iter(sums.iter().filter_map(Sums::point));
    let rules = Vec::from_iter(points.iter().map(|it| (it.rule.clone(), it.size.clone())));
    points.sort_by_cached_key(|point| {
        let first =
            rules.iter().position(|(rule, size)| (rule, size) == (&point.rule, &point.size));
        (first, point.density.to_bits())
    });
    Ok(SweepReport {
        resumed: points.iter().map(|point| point.runs).sum(),
        points,
        generations: asked.flatten(),
        is_complete: true,
        time: Duration::ZERO,
        cell_updates: 0.0,
        checked: Checked::default(),
    })
}
