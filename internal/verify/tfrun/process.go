// Package tfrun runs models in a user's own TensorFlow.
//
// The Python may be in a container, so nothing passes through the file system:
// runner.py, the model's files and every tensor go over standard input and output.
package tfrun

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // for the runner
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

//go:embed runner.py
var script string

//go:embed lite_runner.py
var liteScript string

// mark starts each reply. Other lines are the chatter of whatever started Python.
const mark = "opcompat-reply "

// grace is how long a process has to end by itself once its input is closed.
const grace = 2 * time.Second

// Cause says how a request failed.
type Cause string

// The causes. After the last two, the process is gone.
const (
	Raised  Cause = "error"
	Crashed Cause = "crash"
	Hung    Cause = "timeout"
)

// Failure is TensorFlow's refusal of a request, or its end.
type Failure struct {
	Cause   Cause
	Message string
}

func (f *Failure) Error() string { return f.Message }

// Runner is one Python process. It is not safe for concurrent use.
type Runner struct {
	// TensorFlow is the version that the Python has.
	TensorFlow string
	// HasPythonLoader reports whether tf.saved_model.load can be used.
	HasPythonLoader bool

	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	room    io.LimitedReader // under stdout
	stderr  tail
	scratch string
	limit   time.Duration
	kill    context.CancelFunc
	ended   error
}

// Split turns a command into words, as a shell would but without expanding anything.
func Split(command string) ([]string, error) {
	if _, err := os.Stat(command); err == nil { // A path may hold spaces or backslashes.
		return []string{command}, nil
	}
	words, err := shellquote.Split(command)
	if err == nil && len(words) == 0 {
		err = errors.New("the command is empty")
	}
	return words, err
}

// Start runs a Python command and waits until it has imported TensorFlow. That,
// and each later request, may take as long as limit.
func Start(ctx context.Context, command string, limit time.Duration) (*Runner, error) {
	return startScript(ctx, script, command, limit)
}

// StartLite is Start for a TensorFlow Lite interpreter. The runner's TensorFlow is a
// name such as lite@2.7.0, and it knows only Put, Arrays, Load and Run.
func StartLite(ctx context.Context, command string, limit time.Duration) (*Runner, error) {
	return startScript(ctx, liteScript, command, limit)
}

func startScript(ctx context.Context, script, command string, limit time.Duration) (*Runner, error) {
	words, err := Split(command)
	if err != nil {
		return nil, err
	}
	r := &Runner{limit: limit}
	// A runner that is killed cannot remove its own files.
	if r.scratch, err = os.MkdirTemp("", "opcompat-"); err != nil {
		return nil, err
	}
	alive, kill := context.WithCancel(context.Background())
	// With -c, Python looks for every module in the working directory first.
	bootstrap := fmt.Sprintf("import sys; sys.path = list(filter(None, sys.path)); exec(sys.stdin.buffer.read(%d))", len(script))
	r.cmd, r.kill = exec.CommandContext(alive, words[0], append(words[1:], "-c", bootstrap)...), kill
	r.cmd.Env = append(os.Environ(), "TMPDIR="+r.scratch, "PYTHONSAFEPATH=1") // From 3.13, -c imports a module before it runs ours.
	r.cmd.Stderr, r.cmd.WaitDelay = &r.stderr, grace
	killAsGroup(r.cmd)
	if err := r.start(); err != nil {
		kill()
		return nil, errors.Join(err, os.RemoveAll(r.scratch))
	}
	hello, err := r.exchange(ctx, script, &Message{Do: "hello"})
	if err != nil {
		r.Close()
		return nil, err
	}
	r.TensorFlow, r.HasPythonLoader = hello.TensorFlow, hello.PythonLoader
	return r, nil
}

func (r *Runner) start() (err error) {
	if r.stdin, err = r.cmd.StdinPipe(); err != nil {
		return err
	}
	if r.room.R, err = r.cmd.StdoutPipe(); err != nil {
		return err
	}
	r.stdout = bufio.NewReader(&r.room)
	return r.cmd.Start()
}

// Close ends the process and removes its files.
func (r *Runner) Close() {
	if r.ended == nil {
		_ = r.stop()
		r.ended = errors.New("the runner is closed")
	}
}

// stop returns how the process ended.
func (r *Runner) stop() *os.ProcessState {
	_ = r.stdin.Close()
	impatient := time.AfterFunc(grace, r.kill)
	_ = r.cmd.Wait()
	impatient.Stop()
	r.kill()
	_ = os.RemoveAll(r.scratch)
	return r.cmd.ProcessState
}

// exchange sends a request, after some text, and returns its reply.
func (r *Runner) exchange(ctx context.Context, before string, request *Message) (*Message, error) {
	if r.ended != nil {
		return nil, r.ended
	}
	var reply *Message
	answered := make(chan error, 1)
	go func() { // If it fails, the reader sees the end.
		_, _ = io.WriteString(r.stdin, before)
		_ = request.Write(r.stdin)
	}()
	go func() {
		var err error
		reply, err = r.nextReply()
		answered <- err
	}()
	select {
	case err := <-answered:
		switch {
		case err == nil && reply.Error != "":
			return nil, &Failure{Raised, reply.Error}
		case err == nil:
			return reply, nil
		}
		state := r.stop()
		if r.ended = err; errors.Is(err, io.EOF) {
			r.ended = &Failure{Crashed, strings.TrimSpace(fmt.Sprintf("Python ended (%s)\n%s", state, r.stderr.lastLines()))}
		}
	case <-time.After(r.limit):
		r.stop()
		r.ended = &Failure{Hung, fmt.Sprintf("timed out: no answer within %s", r.limit)}
	case <-ctx.Done():
		r.stop()
		r.ended = ctx.Err()
	}
	return nil, r.ended
}

// nextReply returns io.EOF at the end of the output.
func (r *Runner) nextReply() (*Message, error) {
	for {
		r.room.N = MaxBytes / 4 // Strings are in the line, and take more room once they are decoded.
		line, err := r.stdout.ReadBytes('\n')
		switch {
		case err != nil && r.room.N == 0:
			return nil, errors.New("the strings that it returns are past the limit of 256 MiB")
		case err != nil:
			return nil, io.EOF
		}
		if line, ok := bytes.CutPrefix(line, []byte(mark)); ok {
			r.room.N = MaxBytes
			return ReadMessage(line, r.stdout)
		}
	}
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-4096):]
	return len(p), nil
}

func (t *tail) lastLines() string {
	lines := strings.Split(strings.TrimSpace(string(t.kept)), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n")
}
