package doc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
)

// MaxDepth is how deeply a document may nest.
const MaxDepth = 256

// SyntaxError is a fault in a document, at a line.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

func tooDeep(line int) error {
	return &SyntaxError{line, fmt.Sprintf("nested more than %d levels deep, which is the limit", MaxDepth)}
}

// ParseJSON reads one or more JSON values. Comments and trailing commas, which policy repositories have, are allowed.
func ParseJSON(data []byte) ([]*Node, error) {
	if !json.Valid(data) {
		if err := checkDepth(data); err != nil {
			return nil, err
		}
		if standard, err := hujson.Standardize(append(bytes.Clone(data), '\n')); err == nil {
			data = standard // comments become spaces, so lines stay where they are
		} else if err := checkStream(data); err != nil {
			return nil, err
		}
	}
	b := builder{text: string(data), line: 1}
	var values []*Node
	for b.skip(); b.at < len(b.text) && b.err == nil; b.skip() {
		values = append(values, b.value(1))
	}
	return values, b.err
}

// FromJSON reads exactly one JSON value.
func FromJSON(data []byte) (*Node, error) {
	values, err := ParseJSON(data)
	if err != nil {
		return nil, err
	}
	if len(values) != 1 {
		return nil, &SyntaxError{1, fmt.Sprintf("%d JSON values where one is expected", len(values))}
	}
	return values[0], nil
}

// checkDepth keeps runaway nesting away from the lenient parser, which recurses without a limit.
func checkDepth(data []byte) error {
	depth, line, quoted := 0, 1, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\n':
			line, quoted = line+1, false
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return tooDeep(line)
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil
}

func checkStream(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if err == nil {
			continue
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		offset, cause := len(bytes.TrimSpace(data)), "the JSON ends in the middle: the file is cut off"
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			offset, cause = max(min(int(syntax.Offset), len(data))-1, 0), "not valid JSON: "+syntax.Error()
		}
		return &SyntaxError{1 + bytes.Count(data[:offset], []byte("\n")), cause}
	}
}

// builder makes the tree of JSON that is known to be valid. encoding/json cannot give lines.
type builder struct {
	text   string
	at     int
	line   int32
	err    error
	nodes  []Node
	fields []Field
	items  []*Node
}

func (b *builder) skip() {
	for ; b.at < len(b.text); b.at++ {
		switch b.text[b.at] {
		case '\n':
			b.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return
		}
	}
}

func (b *builder) value(depth int) *Node {
	if len(b.nodes) == 0 {
		b.nodes = make([]Node, min(256, (len(b.text)-b.at)/16+1))
	}
	n := &b.nodes[0]
	b.nodes, n.Line = b.nodes[1:], b.line
	switch c := b.text[b.at]; c {
	case '{', '[':
		if depth > MaxDepth {
			b.err = tooDeep(int(b.line))
			return n
		}
		b.container(n, c == '{', depth)
	case '"':
		n.Kind, n.Text = String, b.quoted()
	case 't':
		n.Kind, n.Text, b.at = Bool, "true", b.at+4
	case 'f':
		n.Kind, n.Text, b.at = Bool, "false", b.at+5
	case 'n':
		b.at += 4
	default:
		start := b.at
		for b.at < len(b.text) && strings.IndexByte("+-.0123456789eE", b.text[b.at]) >= 0 {
			b.at++
		}
		n.Kind, n.Text = Number, b.text[start:b.at]
	}
	return n
}

func (b *builder) container(n *Node, object bool, depth int) {
	fields, items := len(b.fields), len(b.items)
	b.at++
	for b.skip(); b.err == nil && b.text[b.at] != '}' && b.text[b.at] != ']'; b.skip() {
		if object {
			key := b.quoted()
			b.skip()
			value := b.value(depth + 1)
			b.fields = append(b.fields, Field{key, value})
		} else {
			item := b.value(depth + 1)
			b.items = append(b.items, item)
		}
	}
	b.at++
	if n.Kind = Array; object {
		n.Kind = Object
	}
	n.Fields, b.fields = append([]Field(nil), b.fields[fields:]...), b.fields[:fields]
	n.Items, b.items = append([]*Node(nil), b.items[items:]...), b.items[:items]
}

func (b *builder) quoted() string {
	start, escaped := b.at, false
	for b.at++; b.text[b.at] != '"'; b.at++ {
		if b.text[b.at] == '\\' {
			b.at, escaped = b.at+1, true
		}
	}
	b.at++
	if !escaped {
		return b.text[start+1 : b.at-1]
	}
	var s string
	_ = json.Unmarshal([]byte(b.text[start:b.at]), &s) // already validated
	return s
}
