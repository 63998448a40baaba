//! The CSV files of sweeps and censuses.

use lifebench::ensemble::{Census, Sweep};

use super::{Choices, accepted};

pub const FILES: &[&str] = &[
    "rule,size,density,seed,settled,lifespan,period,generation,population,digest\n\
     \"B3/S23:T16,16\",16x16,0.25,0,true,76,2,76,7,f8cf457ed7dafaec\n\
     \"B3/S23:T16,16\",16x16,0.5,1,false,,,1000000,9,0123456789abcdef\n",
    "apgcode,name,count,frequency,seed,soup_numbers,root,symmetry,soups,objects\n\
     xs4_33,block,3,0.75,a0,0 2,a,C1,0..2,4\nxp2_7,blinker,1,0.25,a1,1,a,C1,0..2,4\n",
];

/// Whatever is read can be added up and shown.
pub fn file(_: Choices, input: &[u8]) -> Option<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    if let Some(census) = accepted(Census::merge(&[&file])) {
        assert_eq!(census.html().matches("<tr><td>").count(), census.objects.len());
        return Some(());
    }
    let sweep = accepted(Sweep::merge(&[&file], &mut |_| Ok(())))?;
    assert!(sweep.unsettled() <= sweep.runs());
    Some(())
}
