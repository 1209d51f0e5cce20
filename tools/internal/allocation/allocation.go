// Package allocation measures heap use for tests. Its figures cover the whole process, so those tests must not be parallel.
package allocation

import "runtime"

// MeasureTotalBytes returns the bytes that run allocates, whether or not they are freed.
func MeasureTotalBytes(run func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// MeasureRetainedBytes returns the bytes that the result of build keeps alive.
func MeasureRetainedBytes(build func() any) int64 {
	before := measureLiveBytes()
	result := build()
	after := measureLiveBytes()
	runtime.KeepAlive(result)
	return after - before
}

func measureLiveBytes() int64 {
	// A sync.Pool releases its contents on the second collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
