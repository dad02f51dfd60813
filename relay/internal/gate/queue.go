package gate

import (
	"slices"
	"time"
)

// The queue holds minutes of typing, or a few of the largest texts.
const (
	maxJobs  = 16384
	maxBytes = 1 << 20
)

type job struct {
	sender *Sender
	input  Input
	made   time.Time

	task func(turn) error
	done chan<- error // has room for the task's result; nil if nobody waits
}

// fail tells whoever is waiting that the job was not done, or not all of it.
func (j job) fail(cause error) {
	switch {
	case j.done != nil:
		j.done <- cause
	case j.sender != nil && !j.input.Releases():
		j.sender.notify(Notice{Err: cause})
	}
}

// types reports whether the job gives the screen something that a person wrote.
func (j job) types() bool {
	return j.sender != nil && (j.input.Kind == KeyDown || j.input.Kind == Text || j.input.Kind == Clipboard)
}

type queue struct {
	jobs  []job
	bytes int
}

func (q *queue) hasRoom(in Input) bool {
	return len(q.jobs) < maxJobs && q.bytes+len(in.Text) <= maxBytes
}

func (q *queue) push(j job) {
	q.jobs, q.bytes = append(q.jobs, j), q.bytes+len(j.input.Text)
}

func (q *queue) pop() (j job, ok bool) {
	if len(q.jobs) == 0 {
		return job{}, false
	}
	j, q.jobs[0] = q.jobs[0], job{} // keystrokes do not linger in memory
	q.jobs, q.bytes = q.jobs[1:], q.bytes-len(j.input.Text)
	return j, true
}

// drop empties the queue, telling each sender once.
func (q *queue) drop(cause error) {
	told := map[*Sender]bool{}
	for j, ok := q.pop(); ok; j, ok = q.pop() {
		if j.sender == nil || !told[j.sender] && !j.input.Releases() {
			told[j.sender] = true
			j.fail(cause)
		}
	}
}

// dropTyping takes the jobs that type out of the first n, of which the very first must be one, and tells its sender.
func (q *queue) dropTyping(n int, cause error) {
	q.jobs[0].fail(cause)
	for _, j := range q.jobs[:n] {
		q.bytes -= len(j.input.Text)
	}
	kept := slices.DeleteFunc(q.jobs[:n], job.types)
	q.jobs = slices.Delete(q.jobs, len(kept), n)
}
