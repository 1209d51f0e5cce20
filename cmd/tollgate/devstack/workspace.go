package devstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const workspacePrefix = "tollgate-postgres-"

// workspace is one cluster's temporary directory, with the account that runs processes in it.
type workspace struct {
	path string
	// account is nil unless the current user is root, as whom Postgres refuses to run.
	account *syscall.Credential
	// lockDescriptor holds a flock on the directory. The kernel releases it when this process exits, which marks the
	// workspace as abandoned. An os.File would be closed by the garbage collector while the server runs.
	lockDescriptor int
}

func newWorkspace(ctx context.Context) (*workspace, error) {
	account, err := lookUpUnprivilegedAccount()
	if err != nil {
		return nil, err
	}
	preferred, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	var errs error
	// Root's TMPDIR is often inaccessible to other users.
	for _, parent := range []string{preferred, "/tmp"} {
		removeAbandonedWorkspaces(parent)
		w := &workspace{account: account, lockDescriptor: -1}
		err := w.create(ctx, parent)
		if err == nil {
			return w, nil
		}
		errs = errors.Join(errs, fmt.Errorf("use %s: %w", parent, err), w.remove())
	}
	return nil, errs
}

func (w *workspace) create(ctx context.Context, parent string) (err error) {
	if w.path, err = os.MkdirTemp(parent, workspacePrefix); err != nil {
		return err
	}
	if w.lockDescriptor, err = syscall.Open(w.path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err != nil {
		return err
	}
	if err := syscall.Flock(w.lockDescriptor, syscall.LOCK_EX); err != nil {
		return err
	}
	if err := syscall.Fchmod(w.lockDescriptor, 0o711); err != nil {
		return err
	}
	if err := os.Mkdir(w.dataDirectory(), 0o700); err != nil {
		return err
	}
	if err := w.chownToAccount(w.dataDirectory()); err != nil {
		return err
	}
	// This fails when the account cannot enter the directory.
	return w.runCommand(ctx, "/bin/sh", "-c", ":")
}

func (w *workspace) dataDirectory() string { return filepath.Join(w.path, "data") }

// newCommand uses a fixed environment, so that Postgres inherits no PG variable, locale or secret.
func (w *workspace) newCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = w.path
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	return cmd
}

func (w *workspace) runCommand(ctx context.Context, program string, args ...string) error {
	return runProcess(ctx, w.newCommand(program, args...), w.account)
}

// chownToAccount changes the owner of root, recursively. Children are changed before their parents, so that
// the account cannot replace a directory whose entries are still being changed.
func (w *workspace) chownToAccount(root string) error {
	if w.account == nil {
		return nil
	}
	var paths []string
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	for i := len(paths) - 1; i >= 0 && err == nil; i-- {
		err = os.Lchown(paths[i], int(w.account.Uid), int(w.account.Gid))
	}
	return err
}

func (w *workspace) remove() error {
	if w.lockDescriptor >= 0 {
		defer func() { _ = syscall.Close(w.lockDescriptor) }()
	}
	return os.RemoveAll(w.path)
}

// removeAbandonedWorkspaces deletes the workspaces of this user's exited processes. Failures are retried at the next start.
func removeAbandonedWorkspaces(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workspacePrefix) {
			continue
		}
		dir, err := os.Open(filepath.Join(parent, entry.Name()))
		if err != nil {
			continue
		}
		if isAbandoned(dir) {
			_ = os.RemoveAll(dir.Name())
		}
		_ = dir.Close()
	}
}

func isAbandoned(dir *os.File) bool {
	info, err := dir.Stat()
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return false
	}
	// An empty directory may be one that its creator has not locked yet.
	names, _ := dir.Readdirnames(1)
	return len(names) > 0 && syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func lookUpUnprivilegedAccount() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("look up the user nobody, since Postgres cannot run as root: %w", err)
	}
	// On macOS the ids are -2.
	uid, uidErr := strconv.ParseInt(nobody.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(nobody.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}
