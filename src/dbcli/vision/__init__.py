"""Mathematics on arrays: deconvolution, blur, pixel metrics, matching and geometry."""
