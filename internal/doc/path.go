package doc

import (
	"strconv"
	"strings"
)

// SplitPath splits a field path such as spec.tags[a.b/c].values[0] into its steps.
func SplitPath(path string) []string {
	var steps []string
	for path != "" {
		switch end := strings.IndexAny(path, ".["); {
		case path[0] == '.':
			path = path[1:]
		case path[0] == '[':
			var key string
			key, path, _ = strings.Cut(path[1:], "]")
			steps = append(steps, strings.Trim(key, `'"`))
		case end < 0:
			return append(steps, path)
		default:
			steps, path = append(steps, path[:end]), path[end:]
		}
	}
	return steps
}

// Step is the member of an object, or the item of an array whose index the step spells.
func (n *Node) Step(step string) *Node {
	if !n.Is(Array) {
		return n.Get(step)
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items) {
		return n.Items[i]
	}
	return nil
}

// At is the value at a field path.
func (n *Node) At(path string) *Node {
	for _, step := range SplitPath(path) {
		n = n.Step(step)
	}
	return n
}

// LineOf is the line of the value at a field path, or of the nearest value above it that exists.
func (n *Node) LineOf(path string) int {
	var line int32
	for _, step := range append(SplitPath(path), "") {
		if n == nil {
			break
		}
		if n.Line > 0 {
			line = n.Line
		}
		n = n.Step(step)
	}
	return int(line)
}
