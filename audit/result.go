package audit

// Result is a tool's output. For a failure, Body is the upstream's message, if the caller may see it.
type Result struct {
	Failed         bool
	ContentType    string
	Body           []byte
	UpstreamStatus int
}

// IsLarge reports whether the result would delay other payments' transitions if it shared their commit.
func (r *Result) IsLarge() bool { return len(r.Body) > maxSmallResultBytes }

// StreamChunk is a part of a stream that is still running.
type StreamChunk struct {
	ContentType string
	Body        []byte
}

const maxSmallResultBytes = 32 << 10
