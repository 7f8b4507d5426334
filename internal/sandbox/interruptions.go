package sandbox

import "cmp"

// Interruption is a way in which another operation on a cluster gets in the way of a write.
type Interruption string

// The interruptions.
const (
	// InProgress refuses the write because the other operation runs.
	InProgress Interruption = "in-progress"
	// EtagMismatch refuses the write because the other operation has just changed the resource.
	EtagMismatch Interruption = "EtagMismatch"
	// Preempted lets the write begin, and then fails its operation.
	Preempted Interruption = "AKSOperationPreempted"
)

const otherOperationID = "00000000-0000-0000-0000-0000000000ff"

// interruptible makes a write to a cluster or a pool meet the next of the options' interruptions, if any is left.
func (s *Server) interruptible(write handler) handler {
	return func(r request) *reply {
		if len(s.options.Interruptions) == 0 {
			return write(r)
		}
		next := s.options.Interruptions[0]
		s.options.Interruptions = s.options.Interruptions[1:]
		switch next {
		case InProgress:
			const message = "Operation is not allowed because there's an in-progress update managed cluster operation " +
				"(operation ID: %s) on the managed cluster. Please wait for it to finish before starting a new operation."
			return conflict("OperationNotAllowed", message, otherOperationID)
		case EtagMismatch:
			return conflict("EtagMismatch", "rpc error: code = FailedPrecondition desc = Etag mismatched")
		}
		answer := write(r)
		if answer.operationPath != "" {
			cmp.Or(s.find(r.id), s.find(r.owner())).preempted = true // the owner, for an action on a pool
		}
		return answer
	}
}

func preemption() *reply {
	const message = "This operation has been preempted by another operation with ID %s"
	return conflict("AKSOperationPreempted", message, otherOperationID)
}
