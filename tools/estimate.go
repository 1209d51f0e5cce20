package tools

import "github.com/tollgate/tollgate/tools/validation"

// Upper bounds of a Prepare's allocations. The tests of each Prepare in this module assert them.
const (
	prepareBaseBytes    = 16 << 10
	prepareBytesPerByte = 4
	// Any value may become a parameter of a URL, whose length has a limit.
	urlBytesPerNode  = 2 << 10
	maxURLBuildBytes = 128 << 10
	// A tool with CoerceTypes decodes its arguments into Go values, of which a decimal in a growing slice is the largest.
	decodedBytesPerNode = 320

	jobBaseBytes = 16 << 10
	// retainedBytesPerNode is what remains of decodedBytesPerNode when Prepare has returned.
	retainedBytesPerNode = 112
)

// EstimateCheckBytes returns an upper bound of the peak bytes that PrepareJob allocates for arguments.
// It scans them once and allocates nothing.
func (t *Tool) EstimateCheckBytes(arguments []byte) int64 {
	shape := validation.MeasureShape(arguments)
	total := t.schema.EstimateBytes(shape) + prepareBaseBytes + prepareBytesPerByte*int64(len(arguments))
	total += min(urlBytesPerNode*int64(shape.NodeCount)+16*int64(len(arguments)), maxURLBuildBytes)
	if t.CoerceTypes {
		total += decodedBytesPerNode * int64(shape.NodeCount)
	}
	return total
}

// EstimateJobBytes returns an upper bound of the bytes that the job for arguments keeps, besides arguments itself.
// It is never above EstimateCheckBytes.
func (t *Tool) EstimateJobBytes(arguments []byte) int64 {
	if !t.CoerceTypes {
		return jobBaseBytes
	}
	return jobBaseBytes + int64(len(arguments)) + retainedBytesPerNode*int64(validation.MeasureShape(arguments).NodeCount)
}
