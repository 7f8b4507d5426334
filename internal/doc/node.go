// Package doc is a JSON or YAML document as a typed tree in which every value knows its line.
package doc

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The JSON types, and two that no file holds: they stand for what cannot be known beforehand, with the reason in Text.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
	Opaque    // there is a value, but not one that we know
	Undecided // there may or may not be a value
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "text", "a list", "an object", "unknown", "unknown"}[k]
}

// Node is one value. A nil Node is an absent one, and every method accepts it. Nodes are shared and never
// changed: With and its kin return copies. An object's Text is free for its maker to mark it with.
type Node struct {
	Kind   Kind
	Line   int32
	Text   string
	Items  []*Node
	Fields []Field
}

// Field is one member of an object.
type Field struct {
	Key   string
	Value *Node
}

// Text makes a string.
func Text(s string) *Node { return &Node{Kind: String, Text: s} }

// Int makes a whole number.
func Int(n int) *Node { return &Node{Kind: Number, Text: strconv.Itoa(n)} }

// Float makes a number.
func Float(f float64) *Node { return &Node{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, 64)} }

var yes, no = &Node{Kind: Bool, Text: "true"}, &Node{Kind: Bool, Text: "false"}

// Boolean makes a boolean.
func Boolean(b bool) *Node {
	if b {
		return yes
	}
	return no
}

// List makes an array.
func List(items ...*Node) *Node { return &Node{Kind: Array, Items: items} }

// Texts makes an array of strings.
func Texts(values ...string) *Node {
	list := List()
	for _, v := range values {
		list.Items = append(list.Items, Text(v))
	}
	return list
}

// Members are the fields of an object by name.
type Members map[string]*Node

// Of makes an object, in the order of its keys and without its absent members.
func Of(members Members) *Node {
	n := &Node{Kind: Object, Fields: make([]Field, 0, len(members))}
	for key, value := range members {
		if value != nil {
			n.Fields = append(n.Fields, Field{key, value})
		}
	}
	slices.SortFunc(n.Fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	return n
}

// TextMap makes an object of strings.
func TextMap(values map[string]string) *Node {
	members := Members{}
	for key, value := range values {
		members[key] = Text(value)
	}
	return Of(members)
}

// Is reports whether the value is of that kind. An absent value is Null.
func (n *Node) Is(kind Kind) bool {
	if n == nil {
		return kind == Null
	}
	return n.Kind == kind
}

// Present reports whether there is a value other than null.
func (n *Node) Present() bool { return !n.Is(Null) }

// Known reports whether the value itself is known; what it holds may not be.
func (n *Node) Known() bool { return n == nil || n.Kind < Opaque }

// Index is the position of a key among the fields, or -1. Azure's tools disagree on letter case, so a key
// in another case matches where the exact one is missing.
func (n *Node) Index(key string) int {
	found := -1
	for i, f := range n.Members() {
		if len(f.Key) != len(key) {
			continue
		}
		if f.Key == key {
			return i
		}
		if found < 0 && strings.EqualFold(f.Key, key) {
			found = i
		}
	}
	return found
}

// Get follows keys through objects.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.Index(key)
		if i < 0 {
			return nil
		}
		n = n.Fields[i].Value
	}
	return n
}

// Prop is Get that looks under "properties" first at each step, so it reads a resource both as the REST API
// nests it and as az flattens it.
func (n *Node) Prop(keys ...string) *Node {
	for _, key := range keys {
		if nested := n.Get("properties", key); nested != nil {
			n = nested
		} else {
			n = n.Get(key)
		}
	}
	return n
}

// Members lists an object's fields.
func (n *Node) Members() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Elements lists an array's items.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Str is a scalar as it was written, and empty for anything else.
func (n *Node) Str() string {
	if n == nil || n.Kind == Null || n.Kind > String {
		return ""
	}
	return n.Text
}

// Strs lists the scalars of an array.
func (n *Node) Strs() []string {
	var values []string
	for _, item := range n.Elements() {
		values = append(values, item.Str())
	}
	return values
}

// StrMap gives the scalars of an object, or nil if it has none.
func (n *Node) StrMap() map[string]string {
	if len(n.Members()) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, f := range n.Fields {
		values[f.Key] = f.Value.Str()
	}
	return values
}

// True reports whether the value is true, as a boolean or as the word.
func (n *Node) True() bool {
	if n.Is(Bool) {
		return yamlBooleans[n.Text]
	}
	return strings.EqualFold(n.Str(), "true")
}

// Float reads a finite number, which may be written as a string.
func (n *Node) Float() (float64, bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(n.Str()), 64)
	return f, err == nil && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Int reads a whole number, or 0.
func (n *Node) Int() int {
	if f, ok := n.Float(); ok && math.Abs(f) < 1<<53 {
		return int(f)
	}
	return 0
}

// With returns a copy of an object with the value at a path of exact keys set, or removed if it is nil.
func (n *Node) With(value *Node, path ...string) *Node {
	if len(path) == 0 {
		return value
	}
	out := &Node{Kind: Object, Fields: slices.Clone(n.Members())}
	if n != nil {
		out.Line = n.Line
	}
	if n.Is(Object) {
		out.Text = n.Text
	}
	i := slices.IndexFunc(out.Fields, func(f Field) bool { return f.Key == path[0] })
	switch {
	case i < 0 && value == nil:
		return n
	case i < 0:
		out.Fields = append(out.Fields, Field{path[0], (*Node)(nil).With(value, path[1:]...)})
	case value == nil && len(path) == 1:
		out.Fields = slices.Delete(out.Fields, i, i+1)
	default:
		out.Fields[i].Value = out.Fields[i].Value.With(value, path[1:]...)
	}
	return out
}

// Merge lays one value over another: objects member by member, anything else whole.
func Merge(base, over *Node) *Node {
	if over == nil {
		return base
	}
	if !base.Is(Object) || !over.Is(Object) {
		return over
	}
	for _, f := range over.Fields {
		base = base.With(Merge(base.Get(f.Key), f.Value), f.Key)
	}
	return base
}

// Equal reports whether two values are the same, whatever their lines and the order of their keys.
func Equal(a, b *Node) bool {
	if !a.Present() || !b.Present() {
		return a.Present() == b.Present()
	}
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Bool:
		return a.True() == b.True()
	case Number:
		x, _ := a.Float()
		y, _ := b.Float()
		return x == y
	case Array:
		return slices.EqualFunc(a.Items, b.Items, Equal)
	case Object:
		within := func(a, b *Node) bool {
			return !slices.ContainsFunc(a.Fields, func(f Field) bool { return f.Value.Present() && b.Get(f.Key) == nil })
		}
		return within(b, a) && !slices.ContainsFunc(a.Fields, func(f Field) bool { return !Equal(f.Value, b.Get(f.Key)) })
	default:
		return a.Text == b.Text
	}
}

// Find returns the first value in the tree, parents before children, that the test accepts.
func (n *Node) Find(test func(*Node) bool) *Node {
	if n == nil || test(n) {
		return n
	}
	for _, item := range n.Items {
		if found := item.Find(test); found != nil {
			return found
		}
	}
	for _, f := range n.Fields {
		if found := f.Value.Find(test); found != nil {
			return found
		}
	}
	return nil
}

// WithoutNulls returns a copy without the members that are null or unknown.
func (n *Node) WithoutNulls() *Node {
	if !n.Is(Object) && !n.Is(Array) {
		return n
	}
	out := &Node{Kind: n.Kind, Line: n.Line}
	for _, item := range n.Items {
		out.Items = append(out.Items, item.WithoutNulls())
	}
	for _, f := range n.Fields {
		if f.Value.Present() && f.Value.Known() {
			out.Fields = append(out.Fields, Field{f.Key, f.Value.WithoutNulls()})
		}
	}
	return out
}
