package risk

import (
	"context"
	"runtime"
)

// cpuSemaphore is shared by the whole process. With two or more cores, it leaves one for settlement.
var cpuSemaphore = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1))

// withCPULimit wraps compute so that it runs only while it holds cpuSemaphore.
func withCPULimit[A, R any](compute func(context.Context, A) (R, error)) func(context.Context, A) (R, error) {
	return func(ctx context.Context, arguments A) (result R, err error) {
		select {
		case cpuSemaphore <- struct{}{}:
			defer func() { <-cpuSemaphore }()
			return compute(ctx, arguments)
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}
