package devstack

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const parentProcessVariable = "TOLLGATE_TEST_PARENT_PROCESS"

type childServers struct {
	Postgres, Redis, Workspace string
	PostgresPID                int
}

func TestMain(m *testing.M) {
	if os.Getenv(parentProcessVariable) != "" {
		runParentProcess()
		return
	}
	os.Exit(m.Run())
}

// runParentProcess simulates a gateway that keeps running after SIGINT.
func runParentProcess() {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	started := make(chan childServers)
	go func() {
		// The thread ends with this goroutine, and the servers must outlive it.
		runtime.LockOSThread()
		p, err := StartPostgres(context.Background(), PostgresOptions{Fast: true})
		if err != nil {
			log.Fatal(err)
		}
		r, err := StartRedis(context.Background(), RedisOptions{Real: true})
		if err != nil {
			log.Fatal(err)
		}
		started <- childServers{p.URL(), r.URL(), p.workspace.path, p.server.cmd.Process.Pid}
	}()
	output := json.NewEncoder(os.Stdout)
	_ = output.Encode(<-started)
	go func() { _ = output.Encode((<-interrupted).String()) }()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// isRunning treats a zombie as exited, since a container may have no process that reaps orphans.
func isRunning(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(status), ") Z ")
}

func TestServersIgnoreInterruptAndExitWithParent(t *testing.T) {
	t.Setenv("TMPDIR", createWorldReadableDirectory(t))
	parent := exec.Command(must(os.Executable())(t))
	parent.Env, parent.Stderr = append(os.Environ(), parentProcessVariable+"=1"), os.Stderr
	parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	defer must(parent.StdinPipe())(t).Close()
	output := json.NewDecoder(must(parent.StdoutPipe())(t))
	requireNoError(t, parent.Start())
	var servers childServers
	requireNoError(t, output.Decode(&servers))

	requireNoError(t, syscall.Kill(-parent.Process.Pid, syscall.SIGINT))
	requireNoError(t, output.Decode(new(string)))
	removeAbandonedWorkspaces(os.TempDir())
	queryValue(t, servers.Postgres, "CREATE TABLE after_interrupt ()")
	client := newRedisClient(t, servers.Redis)
	requireNoError(t, client.Ping(t.Context()).Err())

	pids := []string{fmt.Sprint(servers.PostgresPID), queryValue(t, servers.Postgres, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")}
	if match := regexp.MustCompile(`process_id:(\d+)`).FindStringSubmatch(client.Info(t.Context()).Val()); match != nil {
		pids = append(pids, match[1])
	}
	// The lock file's seventh line holds the key and the id of the System V segment.
	lockFile := must(os.ReadFile(filepath.Join(servers.Workspace, "data", "postmaster.pid")))(t)
	segment := regexp.MustCompile(`(?m)^\s*` + strings.Join(strings.Fields(strings.Split(string(lockFile), "\n")[6]), `\s+`) + `\s`)
	hasSegment := func() bool { return segment.Match(must(os.ReadFile("/proc/sysvipc/shm"))(t)) }
	if !hasSegment() {
		t.Fatal("the running server has no shared memory")
	}

	requireNoError(t, parent.Process.Kill())
	_ = parent.Wait()
	for _, pid := range pids {
		waitUntil(t, "process "+pid+" has exited", func() bool { return !isRunning(pid) })
	}
	if hasSegment() {
		t.Error("shared memory outlived the server")
	}
	startTestPostgres(t, PostgresOptions{Fast: true})
	if pathExists(servers.Workspace) {
		t.Error("the next start kept the abandoned directory")
	}
}
