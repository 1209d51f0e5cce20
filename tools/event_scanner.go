package tools

import "bytes"

// eventScanner reads server-sent events line by line, to detect content and a final error event.
type eventScanner struct {
	// hasContent is set once a complete event has data and is neither an error nor the "[DONE]" marker.
	hasContent bool
	// endsInError is set if the latest complete event other than "[DONE]" has the type "error".
	endsInError bool

	// contentLineCount counts the lines that a caller needs: data, and the empty line that ends its event.
	contentLineCount int

	// These describe the event that is being read.
	isError, hasData bool
	// afterCR is set if the last line ended in a carriage return, which may be the first half of a CRLF.
	afterCR bool
	// pastFirstLine is false while a byte order mark is possible.
	pastFirstLine bool
}

// scan reads lines, of which only the last one of the stream may lack its terminator.
func (s *eventScanner) scan(lines []byte) {
	for len(lines) > 0 {
		if s.afterCR && lines[0] == '\n' {
			s.afterCR, lines = false, lines[1:]
			continue
		}
		end := bytes.IndexAny(lines, "\r\n")
		if end < 0 {
			s.scanLine(lines)
			return
		}
		s.scanLine(lines[:end])
		s.afterCR, lines = lines[end] == '\r', lines[end+1:]
	}
}

func (s *eventScanner) scanLine(line []byte) {
	if !s.pastFirstLine {
		s.pastFirstLine, line = true, bytes.TrimPrefix(line, []byte("\ufeff"))
	}
	if len(line) == 0 {
		if s.hasData {
			s.contentLineCount++
		}
		s.endEvent()
		return
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(field) {
	case "event":
		s.isError = string(value) == "error"
	case "", "id", "retry":
	case "data":
		if len(value) > 0 && string(value) != "[DONE]" {
			s.hasData = true
			s.contentLineCount++
		}
	default:
		// Some upstreams send bare lines under this content type, and their clients read them.
		s.hasData = true
		s.contentLineCount++
	}
}

// hasSeenContent is hasContent, extended to the incomplete event.
func (s *eventScanner) hasSeenContent() bool { return s.hasContent || s.hasData && !s.isError }

func (s *eventScanner) endEvent() {
	s.hasContent = s.hasSeenContent()
	if s.isError || s.hasData {
		s.endsInError = s.isError
	}
	s.isError, s.hasData = false, false
}
