package test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/check/policyeval"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/check/sizes"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/explain"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fix"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/pools"
	"github.com/nodefit/nodefit/internal/where"
	"github.com/nodefit/nodefit/test/fixture"
)

const jsonIntroduction = `# JSON output

Written by ` + "`make generate`" + ` from the Go types. Fields may be added in any release, and are never renamed or removed.
An *optional* field is left out where it is empty.
`

var summaryType = reflect.TypeFor[finding.Summary]()

// jsonResults lists what each command prints with -o json.
var jsonResults = []struct {
	title  string
	result reflect.Type
}{
	{"Every command", summaryType},
	{"check", reflect.TypeFor[check.Result]()},
	{"sizes", reflect.TypeFor[sizes.Result]()},
	{"plan", reflect.TypeFor[plan.Result]()},
	{"where", reflect.TypeFor[where.Result]()},
	{"quota", reflect.TypeFor[promises.Result]()},
	{"fix", reflect.TypeFor[fix.Result]()},
	{"explain", reflect.TypeFor[explain.Result]()},
	{"policy eval", reflect.TypeFor[policyeval.Result]()},
	{"pools", reflect.TypeFor[pools.Result]()},
	{"migrate check", reflect.TypeFor[migrate.Checked]()},
	{"migrate plan", reflect.TypeFor[migrate.Runbook]()},
	{"migrate convert", reflect.TypeFor[migrate.Converted]()},
}

// jsonReference writes a table for each command, with a row for each field at any depth.
type jsonReference struct {
	t    *testing.T
	page strings.Builder
	// firstAt holds where each type is described, so that it is described once.
	firstAt map[reflect.Type]string
	section string
}

func jsonPage(t *testing.T) string {
	r := &jsonReference{t: t, firstAt: map[reflect.Type]string{}}
	r.page.WriteString(jsonIntroduction)
	for _, command := range jsonResults {
		r.section = command.title
		fmt.Fprintf(&r.page, "\n## %s\n\n| Field | Type | Meaning |\n|---|---|---|\n", command.title)
		r.fields("", command.result)
	}
	return r.page.String()
}

func (r *jsonReference) fields(prefix string, object reflect.Type) {
	comments := fieldComments(r.t, object)
	for field := range object.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "-", !field.IsExported(), field.Anonymous && field.Type == summaryType:
		case field.Anonymous && name == "":
			r.fields(prefix, innermost(field.Type))
		default:
			if comments[field.Name] == "" {
				r.t.Errorf("%s.%s has no comment for the JSON reference", object, field.Name)
			}
			r.field(prefix+name, field.Type, strings.Contains(options, "omit"), comments[field.Name])
		}
	}
}

func (r *jsonReference) field(name string, goType reflect.Type, optional bool, meaning string) {
	kind := jsonType(goType)
	switch {
	case optional:
		kind += ", optional"
	case goType.Kind() == reflect.Pointer:
		kind += " or null"
	}
	inner := innermost(goType)
	earlier, described := r.firstAt[inner]
	if described {
		meaning += " Its fields are those of " + earlier + "."
	}
	fmt.Fprintf(&r.page, "| `%s` | %s | %s |\n", name, kind, meaning)
	if described || !hasFields(inner) {
		return
	}
	if goType.Kind() == reflect.Slice {
		name += "[]"
	}
	r.firstAt[inner] = fmt.Sprintf("`%s` under %q", name, r.section)
	r.fields(name+".", inner)
}

func innermost(goType reflect.Type) reflect.Type {
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, goType.Kind()) {
		goType = goType.Elem()
	}
	return goType
}

func hasFields(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && goType != reflect.TypeFor[doc.Node]() &&
		goType != reflect.TypeFor[time.Time]()
}

func jsonType(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.Pointer:
		return jsonType(goType.Elem())
	case reflect.Slice:
		return "list of " + jsonType(goType.Elem())
	case reflect.Map:
		return "map to " + jsonType(goType.Elem())
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Struct:
		if goType == reflect.TypeFor[time.Time]() {
			return "time"
		}
		return "object"
	default:
		return "number"
	}
}

// fieldComments gives the comment on each field of a struct, with JSON's names in place of Go's.
func fieldComments(t *testing.T, object reflect.Type) map[string]string {
	comments := map[string]string{}
	for _, field := range declarationOf(t, object).Fields.List {
		for _, name := range field.Names {
			comments[name.Name] = withJSONNames(object, strings.Join(strings.Fields(field.Doc.Text()), " "))
		}
	}
	return comments
}

var capitalizedWord = regexp.MustCompile(`\b[A-Z]\w*`)

// withJSONNames rewrites the name with which a Go comment starts.
func withJSONNames(object reflect.Type, comment string) string {
	first := capitalizedWord.FindString(comment)
	field, isField := object.FieldByName(first)
	if !isField || !strings.HasPrefix(comment, first) {
		return comment
	}
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return "`" + name + "`" + strings.TrimPrefix(comment, first)
}

func declarationOf(t *testing.T, object reflect.Type) *ast.StructType {
	folder := strings.TrimPrefix(object.PkgPath(), "github.com/nodefit/nodefit/")
	for _, source := range fixture.Must(filepath.Glob(filepath.Join(fixture.Root(), folder, "*.go")))(t) {
		file := fixture.Must(parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments))(t)
		for node := range ast.Preorder(file) {
			if spec, isType := node.(*ast.TypeSpec); isType && spec.Name.Name == object.Name() {
				return spec.Type.(*ast.StructType)
			}
		}
	}
	t.Fatalf("%s has no type %s", path.Base(folder), object.Name())
	return nil
}
