//! Merges the gates of a netlist into gates of three inputs, which AVX-512 runs in one instruction.
//!
//! A *cut* of a signal is a set of earlier signals that determine it. Any cut of up to three signals
//! makes one ternary gate, however many gates lie between. This lists the cuts of each signal, and
//! picks the one with the least *area flow*: one gate, plus a fair share of what its inputs cost.

use super::schedule::{Function, Step};
use crate::kernel::netlist::Netlist;

/// One step for each gate of `netlist`. Those that were merged into others are no longer read.
pub fn merge_gates(netlist: &Netlist) -> Vec<Step> {
    let mut readers = vec![0.0; netlist.inputs + netlist.gates.len()];
    netlist.gates.iter().flat_map(|gate| gate.operands).for_each(|signal| readers[signal] += 1.0);
    let mut cuts = Vec::from_iter((0..netlist.inputs).map(|input| vec![vec![input]]));
    let mut flows = vec![0.0; netlist.inputs];
    let mut steps = Vec::new();
    for (signal, gate) in (netlist.inputs..).zip(&netlist.gates) {
        let [first, second] = gate.operands.map(|operand| &cuts[operand]);
        let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
        let mut own = Vec::from_iter(pairs.filter_map(|(a, b)| {
            let added = b.iter().filter(|signal| !a.contains(signal));
            (a.len() + added.clone().count() <= 3)
                .then(|| Vec::from_iter(a.iter().chain(added).copied()))
        }));
        own.iter_mut().for_each(|cut| cut.sort_unstable());
        own.sort_unstable();
        own.dedup();

        let flow = |cut: &[usize]| 1.0 + cut.iter().map(|&it| flows[it] / readers[it]).sum::<f64>();
        let best = own.iter().min_by(|a, b| flow(a).total_cmp(&flow(b)));
        let best = best.expect("a gate's operands are a cut");
        let operands = [0, 1, 2].map(|index| best[index % best.len()]);
        steps.push(Step { function: Function::Ternary(table(netlist, signal, best)), operands });
        flows.push(flow(best));
        own.push(vec![signal]);
        cuts.push(own);
    }
    steps
}

/// The truth table of `signal` as a function of `cut`, numbered as for
/// [`Vector::gate`](crate::kernel::Vector::gate).
fn table(netlist: &Netlist, signal: usize, cut: &[usize]) -> u8 {
    if let Some(position) = cut.iter().position(|&input| input == signal) {
        return [0xf0, 0xcc, 0xaa][position];
    }
    let gate = netlist.gates[signal - netlist.inputs];
    let [a, b] = gate.operands.map(|operand| u64::from(table(netlist, operand, cut)));
    gate.op.apply(a, b) as u8
}
