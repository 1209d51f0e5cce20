package validation

import (
	"regexp/syntax"
	"sync"
	"unicode/utf8"
)

// pattern is a regular expression as package regexp compiles it. That package takes time proportional to the text
// times the live threads, and can neither report that work nor be interrupted, so the program is simulated here.
type pattern struct {
	program    *syntax.Prog
	isAnchored bool
}

func compilePattern(expression string) (*pattern, error) {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	return &pattern{program, program.StartCond()&syntax.EmptyBeginText != 0}, nil
}

// matcher is the state of a Thompson simulation. A thread is the index of an instruction.
type matcher struct {
	// visitedAt holds, per instruction, the last generation that reached it. Each text position is a new generation.
	visitedAt  []uint64
	generation uint64
	// An instruction adds at most two threads per generation.
	threads, nextThreads []uint32
}

const matcherBytesPerInstruction = 8 + 2*2*4

var matcherPool = sync.Pool{New: func() any { return new(matcher) }}

// acquireMatcher returns a matcher that is large enough for every pattern of the schema.
func (e *evaluator) acquireMatcher() *matcher {
	if e.matcher == nil {
		e.matcher = matcherPool.Get().(*matcher)
		if size := e.schema.maxInstructionCount; len(e.matcher.visitedAt) < size {
			*e.matcher = matcher{visitedAt: make([]uint64, size), threads: make([]uint32, 0, 2*size+1), nextThreads: make([]uint32, 0, 2*size+1)}
		}
	}
	return e.matcher
}

func (e *evaluator) releaseMatcher() {
	if e.matcher != nil {
		matcherPool.Put(e.matcher)
	}
}

// matchPattern reports whether text contains a match of p.
func (e *evaluator) matchPattern(p *pattern, text []byte) bool {
	m := e.acquireMatcher()
	e.budget.spend(2)
	threads, nextThreads := m.threads[:0], m.nextThreads[:0]
	for offset, previous := 0, rune(-1); ; {
		current, width := rune(-1), 0
		if offset < len(text) {
			current, width = utf8.DecodeRune(text[offset:])
		}
		if offset == 0 || !p.isAnchored {
			threads = append(threads, uint32(p.program.Start))
		}
		m.generation++
		visitCount := 0
		for len(threads) > 0 {
			thread := threads[len(threads)-1]
			threads = threads[:len(threads)-1]
			if m.visitedAt[thread] == m.generation {
				continue
			}
			m.visitedAt[thread] = m.generation
			visitCount++
			switch instruction := &p.program.Inst[thread]; instruction.Op {
			case syntax.InstMatch:
				e.budget.spend(visitCount / 2)
				return true
			case syntax.InstFail:
			case syntax.InstAlt, syntax.InstAltMatch:
				threads = append(threads, instruction.Out, instruction.Arg)
			case syntax.InstCapture, syntax.InstNop:
				threads = append(threads, instruction.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(instruction.Arg)&^syntax.EmptyOpContext(previous, current) == 0 {
					threads = append(threads, instruction.Out)
				}
			default:
				if width > 0 && instruction.MatchRune(current) {
					nextThreads = append(nextThreads, instruction.Out)
				}
			}
		}
		e.budget.spend(1 + visitCount/2)
		if width == 0 || p.isAnchored && len(nextThreads) == 0 {
			return false
		}
		threads, nextThreads = nextThreads, threads
		offset, previous = offset+width, current
	}
}
