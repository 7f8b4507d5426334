package sandbox

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// priceFilter says whether a row is wanted.
type priceFilter func(row *doc.Node) bool

var (
	filterToken      = regexp.MustCompile(`'[^']*'|\w+|\S`)
	errInvalidFilter = errors.New("invalid filter")
)

// parsePriceFilter reads the OData that the Retail Prices API is known to take: eq, contains, and, or and brackets.
// Values are compared in their letter case, as they are from version 2023-01-01-preview on.
func parsePriceFilter(text string) (priceFilter, error) {
	p := &filterParser{tokens: filterToken.FindAllString(text, -1)}
	if len(p.tokens) == 0 {
		return func(*doc.Node) bool { return true }, nil
	}
	filter := p.anyOf()
	if p.failed || len(p.tokens) > 0 {
		return nil, errInvalidFilter
	}
	return filter, nil
}

type filterParser struct {
	tokens []string
	failed bool
}

func (p *filterParser) anyOf() priceFilter {
	first := p.allOf()
	if !p.take("or") {
		return first
	}
	rest := p.anyOf()
	return func(row *doc.Node) bool { return first(row) || rest(row) }
}

func (p *filterParser) allOf() priceFilter {
	first := p.condition()
	if !p.take("and") {
		return first
	}
	rest := p.allOf()
	return func(row *doc.Node) bool { return first(row) && rest(row) }
}

func (p *filterParser) condition() priceFilter {
	if p.take("(") {
		inner := p.anyOf()
		p.expect(")")
		return inner
	}
	if p.take("contains") {
		p.expect("(")
		field := p.next()
		p.expect(",")
		part := p.text()
		p.expect(")")
		return func(row *doc.Node) bool { return strings.Contains(priceField(row, field), part) }
	}
	field := p.next()
	p.expect("eq")
	value := p.text()
	return func(row *doc.Node) bool { return priceField(row, field) == value }
}

// priceField is a field by its name in a filter. A seed's rows may lack what all prices of VMs share.
func priceField(row *doc.Node, field string) string {
	switch field {
	case "priceType":
		return cmp.Or(row.Get("type").Str(), "Consumption")
	case "serviceName":
		return cmp.Or(row.Get(field).Str(), "Virtual Machines")
	case "serviceFamily":
		return cmp.Or(row.Get(field).Str(), "Compute")
	}
	return row.Get(field).Str()
}

func (p *filterParser) next() string {
	if len(p.tokens) == 0 {
		p.failed = true
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *filterParser) take(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.next()
	return true
}

func (p *filterParser) expect(token string) {
	if !p.take(token) {
		p.failed = true
	}
}

func (p *filterParser) text() string {
	token := p.next()
	if len(token) < len("''") || token[0] != '\'' {
		p.failed = true
	}
	return strings.Trim(token, "'")
}
