package subprocess

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/subprocess"
	"github.com/tollgate/tollgate/cmd/tollgate/internal/gatewaytest"
)

// shutdownTimeout is how long a process has to exit after SIGTERM, when the test ends.
const shutdownTimeout = 10 * time.Second

// Process is a child process that is stopped when the test ends.
type Process struct {
	t           testing.TB
	command     *exec.Cmd
	exited      <-chan struct{}
	stdout, log gatewaytest.LogBuffer
	// Quiet omits the output from a failed test's log, for a test that selects its own lines.
	Quiet bool
}

// Start runs command in the background. If the test fails, it logs the last 10,000 bytes of the output.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command}
	command.Stdout, command.Stderr = io.MultiWriter(&p.stdout, &p.log), &p.log
	// A child that outlives the process would otherwise keep Wait reading.
	command.WaitDelay = time.Second
	p.exited = gatewaytest.Must(subprocess.Start(command, syscall.SIGKILL))(t)
	t.Cleanup(func() {
		p.stop()
		if log := p.Log(); t.Failed() && !p.Quiet {
			t.Logf("the output of %s:\n%s", command, log[max(0, len(log)-10_000):])
		}
	})
	return p
}

// Run runs command to completion, and fails the test unless it exits with code.
func Run(t testing.TB, command *exec.Cmd, code int) *Process {
	t.Helper()
	p := Start(t, command)
	gatewaytest.AssertEqual(t, "exit code", p.Wait(), code)
	return p
}

func (p *Process) stop() {
	// Signalling fails only if the process has already exited.
	_, _ = p.command.Process.Signal(syscall.SIGCONT), p.command.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(shutdownTimeout):
		p.Kill()
	}
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal sends a signal, such as SIGTERM, SIGSTOP or SIGCONT, to a process that must still be running.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	gatewaytest.RequireNoError(p.t, p.command.Process.Signal(signal))
}

// Kill sends SIGKILL, and returns once the process has exited.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Exited reports whether the process has exited.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit code, which is -1 if a signal terminated the process.
func (p *Process) Wait() int {
	p.t.Helper()
	gatewaytest.WaitUntil(p.t, "the process exits", p.Exited)
	return p.command.ProcessState.ExitCode()
}

// ExitStatus describes the exit code or the signal of a process that has exited.
func (p *Process) ExitStatus() string { return p.command.ProcessState.String() }

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Log returns the standard output and standard error so far.
func (p *Process) Log() string { return p.log.String() }

// WaitForOutput waits until the log matches the regular expression pattern. It returns the last group, or else the whole match.
func (p *Process) WaitForOutput(pattern string) string {
	p.t.Helper()
	match := p.waitForMatch(pattern)
	if match == nil {
		p.t.Fatalf("the process exited, and its output does not match %s", pattern)
	}
	return match[len(match)-1]
}

// waitForMatch returns nil if the process exits with no match.
func (p *Process) waitForMatch(pattern string) []string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	gatewaytest.WaitUntil(p.t, "the output matches "+pattern, func() bool { return p.Exited() || expression.MatchString(p.Log()) })
	return expression.FindStringSubmatch(p.Log())
}
