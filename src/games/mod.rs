//! Two simulations on the graph kernels.
