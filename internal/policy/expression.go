package policy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// Azure's limits on a policy rule.
const (
	maxConditions      = 4096
	maxCalls           = 2048
	maxArguments       = 128
	maxCallDepth       = 64
	maxExpressionBytes = 81920
	maxValueCounts     = 10
	maxValueCountItems = 100
	maxStringBytes     = 131072
	maxValueNodes      = 32768
)

// expression is a template expression: a constant, or a call. Member access and literals that hold expressions
// are calls too, under names that no rule can spell.
type expression struct {
	value *doc.Node
	name  string // in lower case; empty for a constant
	args  []*expression
}

const (
	memberCall = "."
	arrayCall  = "[]"
	objectCall = "{}"
)

func constant(value *doc.Node) *expression { return &expression{value: value} }

func (e *expression) isConstant() bool { return e.name == "" }

// parseValue reads a JSON value in which any string in brackets is an expression.
func parseValue(n *doc.Node, calls *int) (*expression, error) {
	bracketed := func(n *doc.Node) bool {
		return n.Is(doc.String) && strings.HasPrefix(n.Text, "[") && strings.HasSuffix(n.Text, "]")
	}
	switch {
	case n.Find(bracketed) == nil:
		return constant(n), nil
	case n.Kind == doc.String && strings.HasPrefix(n.Text, "[["):
		return constant(doc.Text(n.Text[1:])), nil
	case n.Kind == doc.String:
		e, err := parseExpression(n.Text[1:len(n.Text)-1], calls)
		if err != nil {
			return nil, faultAt(n, "cannot read the expression %s: %v", abridge(n.Text), err)
		}
		return e, nil
	}
	e, parts := &expression{name: arrayCall}, n.Items
	if n.Kind == doc.Object {
		e.name = objectCall
		for _, f := range n.Fields {
			parts = append(parts, doc.Text(f.Key), f.Value)
		}
	}
	for _, part := range parts {
		arg, err := parseValue(part, calls)
		if err != nil {
			return nil, err
		}
		e.args = append(e.args, arg)
	}
	return e, nil
}

func faultAt(n *doc.Node, format string, args ...any) error {
	return &doc.SyntaxError{Line: n.LineOf(""), Cause: fmt.Sprintf(format, args...)}
}

func abridge(text string) string {
	if runes := []rune(text); len(runes) > 120 {
		return string(runes[:117]) + "..."
	}
	return text
}

type parser struct {
	rest  string
	calls *int
}

func parseExpression(text string, calls *int) (*expression, error) {
	if len(text) > maxExpressionBytes {
		return nil, fmt.Errorf("it is longer than Azure's limit of %d characters", maxExpressionBytes)
	}
	p := parser{rest: text, calls: calls}
	e, err := p.expression(1)
	if p.skip(); err == nil && p.rest != "" {
		return nil, p.expected("the end")
	}
	return e, err
}

func (p *parser) skip() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *parser) take(token string) bool {
	p.skip()
	rest, found := strings.CutPrefix(p.rest, token)
	p.rest = rest
	return found
}

func (p *parser) word() string {
	p.skip()
	end := strings.IndexFunc(p.rest, func(r rune) bool {
		return r != '_' && r != '-' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("it ends where %s is expected", what)
	}
	return fmt.Errorf("%s is expected at %q", what, abridge(p.rest))
}

func (p *parser) expression(depth int) (*expression, error) {
	e, err := p.operand(depth)
	for steps := 0; err == nil; steps++ {
		var key *expression
		switch {
		case steps > doc.MaxDepth:
			return nil, errors.New("it reaches deeper than any object")
		case p.take("."):
			name := p.word()
			if name == "" {
				return nil, p.expected("a property name")
			}
			key = constant(doc.Text(name))
		case p.take("["):
			if key, err = p.expression(depth + 1); err == nil && !p.take("]") {
				err = p.expected("]")
			}
		default:
			return e, nil
		}
		e = &expression{name: memberCall, args: []*expression{e, key}}
	}
	return nil, err
}

func (p *parser) operand(depth int) (*expression, error) {
	if p.take("'") {
		return p.quoted()
	}
	name := p.word()
	if n, err := strconv.Atoi(name); err == nil {
		return constant(doc.Int(n)), nil
	}
	if name == "" || !p.take("(") {
		if name == "true" || name == "false" {
			return constant(doc.Boolean(name == "true")), nil
		}
		return nil, p.expected("a function call, a number or quoted text")
	}
	if depth > maxCallDepth {
		return nil, fmt.Errorf("functions nest deeper than Azure's limit of %d", maxCallDepth)
	}
	if *p.calls++; *p.calls > maxCalls {
		return nil, fmt.Errorf("the rule calls more than Azure's limit of %d functions", maxCalls)
	}
	e := &expression{name: strings.ToLower(name)}
	for !p.take(")") {
		if len(e.args) > 0 && !p.take(",") {
			return nil, p.expected(", or )")
		}
		arg, err := p.expression(depth + 1)
		if err != nil {
			return nil, err
		}
		if e.args = append(e.args, arg); len(e.args) > maxArguments {
			return nil, fmt.Errorf("%s has more than Azure's limit of %d arguments", name, maxArguments)
		}
	}
	return e, nil
}

// quoted reads the rest of a string, in which a quote is written twice.
func (p *parser) quoted() (*expression, error) {
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(p.rest, "'")
		if !closed {
			return nil, errors.New("a quote is never closed")
		}
		text.WriteString(part)
		var doubled bool
		if p.rest, doubled = strings.CutPrefix(rest, "'"); !doubled {
			return constant(doc.Text(text.String())), nil
		}
		text.WriteByte('\'')
	}
}
