// Package devstack runs a private Postgres and Redis on loopback, for development and tests.
package devstack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/tollgate/tollgate/cmd/tollgate/devstack/subprocess"
)

const (
	loopback = "127.0.0.1"
	// startTimeout allows for crash recovery on a loaded machine.
	startTimeout = 2 * time.Minute
	// Postgres waits five seconds before it kills its own child processes.
	stopTimeout       = 15 * time.Second
	maxPortAttempts   = 10
	portRetryInterval = 100 * time.Millisecond
)

var errClosed = errors.New("the server was closed")

// process is a child process in its own process group, so a terminal's SIGINT does not reach it. It exits with its parent.
type process struct {
	cmd        *exec.Cmd
	stopSignal syscall.Signal
	log        startLog
	exited     <-chan struct{}
}

// startProcess starts cmd as account, or as the current user if account is nil. stopSignal must terminate it promptly.
func startProcess(cmd *exec.Cmd, account *syscall.Credential, stopSignal syscall.Signal) (p *process, err error) {
	p = &process{cmd: cmd, stopSignal: stopSignal, log: startLog{ready: make(chan struct{})}}
	cmd.Stdout, cmd.Stderr = &p.log, &p.log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: account}
	p.exited, err = subprocess.Start(cmd, stopSignal)
	return p, err
}

// runProcess runs cmd until it exits or ctx is canceled.
func runProcess(ctx context.Context, cmd *exec.Cmd, account *syscall.Credential) error {
	p, err := startProcess(cmd, account, syscall.SIGTERM)
	if err != nil {
		return err
	}
	select {
	case <-p.exited:
		if !cmd.ProcessState.Success() {
			return p.newExitError()
		}
		return nil
	case <-ctx.Done():
		p.stop()
		return ctx.Err()
	}
}

// startServerProcess starts cmd and waits until its log matches readyLine. Probing the port instead
// could reach another process that bound it first.
func startServerProcess(ctx context.Context, cmd *exec.Cmd, account *syscall.Credential, stopSignal syscall.Signal) (*process, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	p, err := startProcess(cmd, account, stopSignal)
	if err != nil {
		return nil, err
	}
	select {
	case <-p.log.ready:
		return p, nil
	case <-p.exited:
		return nil, p.newExitError()
	case <-ctx.Done():
		p.stop()
		return nil, fmt.Errorf("%w: %s", ctx.Err(), p.log.text)
	}
}

func (p *process) newExitError() error {
	return fmt.Errorf("%s exited with %v: %s", p.cmd.Path, p.cmd.ProcessState, bytes.TrimSpace(p.log.text))
}

func (p *process) stop() {
	// Signal fails only if the process has already exited.
	_ = p.cmd.Process.Signal(p.stopSignal)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// readyLine matches the log line of both Postgres and Redis.
var readyLine = regexp.MustCompile(`(?i)ready to accept connections`)

// startLog buffers a process's output until it is ready, for the error of a failed start.
type startLog struct {
	text    []byte
	isReady bool
	ready   chan struct{}
}

func (l *startLog) Write(output []byte) (int, error) {
	if !l.isReady {
		l.text = append(l.text, output...)
		if l.isReady = readyLine.Match(l.text); l.isReady {
			close(l.ready)
		}
	}
	return len(output), nil
}

// port is a TCP port on loopback.
type port int

func (p port) String() string { return strconv.Itoa(int(p)) }

func (p port) address() string { return net.JoinHostPort(loopback, p.String()) }

var addressInUse = regexp.MustCompile(`(?i)address (already )?in use`)

// startOnPort calls start with the port fixed, or with a free port if fixed is 0, and retries while the port is in use.
func startOnPort(ctx context.Context, fixed port, start func(port) error) (chosen port, err error) {
	for attempt := 1; ; attempt++ {
		if chosen = fixed; chosen == 0 {
			freePort, err := subprocess.FreePort()
			if err != nil {
				return 0, err
			}
			chosen = port(freePort)
		}
		if err = start(chosen); err == nil || attempt == maxPortAttempts || !addressInUse.MatchString(err.Error()) {
			return chosen, err
		}
		select {
		case <-time.After(portRetryInterval):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}
