// Command gen writes the extension's TypeScript view of the protocol package. Run it from the project's root.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/internal/files"
)

const output = "extension/src/shared/protocol.ts"

func main() {
	text, err := generate("protocol")
	if err == nil {
		err = files.Write(output, []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) (string, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return "", err
	}
	g := generator{unions: map[string][]string{}}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || filepath.Base(path) == "deprecated.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return "", err
		}
		ast.Inspect(file, g.visit)
	}
	var out strings.Builder
	out.WriteString("// Generated from protocol/*.go by `make generate`. The Go types carry the documentation.\n\n")
	out.WriteString(strings.Join(g.constants, ""))
	for _, spec := range g.types {
		out.WriteString("\n" + g.declaration(spec))
	}
	out.WriteString("\nexport interface PageQueries {\n" + strings.Join(g.queries, "") + "}\n")
	return out.String(), nil
}

type generator struct {
	constants []string
	types     []*ast.TypeSpec
	// queries holds the members of the interface PageQueries.
	queries []string
	// unions holds the constants of each named string type.
	unions map[string][]string
}

func (g *generator) visit(node ast.Node) bool {
	switch typed := node.(type) {
	case *ast.FuncDecl:
		return false
	case *ast.GenDecl:
		return typed.Tok == token.CONST || typed.Tok == token.TYPE
	case *ast.TypeSpec:
		if typed.TypeParams == nil {
			g.types = append(g.types, typed)
		}
	case *ast.ValueSpec:
		value := literal(typed.Values[0])
		if query, ok := typed.Type.(*ast.IndexListExpr); ok {
			args, answer := typeOf(query.Indices[0]), typeOf(query.Indices[1])
			g.queries = append(g.queries, fmt.Sprintf("  %s: (args: %s) => %s | Promise<%[3]s>;\n", strings.Trim(value, "'"), args, answer))
			return false
		}
		g.constants = append(g.constants, fmt.Sprintf("export const %s = %s;\n", typed.Names[0], value))
		if name, ok := typed.Type.(*ast.Ident); ok {
			g.unions[name.Name] = append(g.unions[name.Name], value)
		}
	}
	return true
}

func literal(expr ast.Expr) string {
	switch typed := expr.(type) {
	case *ast.BinaryExpr:
		return literal(typed.X) + " " + typed.Op.String() + " " + literal(typed.Y)
	case *ast.BasicLit:
		return strings.ReplaceAll(typed.Value, `"`, "'")
	}
	return fmt.Sprint(expr)
}

func (g *generator) declaration(spec *ast.TypeSpec) string {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		definition := typeOf(spec.Type)
		if values := g.unions[spec.Name.Name]; len(values) > 0 && !spec.Assign.IsValid() {
			definition = strings.Join(values, " | ")
		}
		return fmt.Sprintf("export type %s = %s;\n", spec.Name, definition)
	}
	if len(structure.Fields.List) == 0 {
		return fmt.Sprintf("export type %s = { [key: string]: never };\n", spec.Name)
	}
	var bases []string
	var body strings.Builder
	for _, field := range structure.Fields.List {
		if field.Tag == nil {
			if len(field.Names) == 0 {
				bases = append(bases, typeOf(field.Type))
			}
			continue
		}
		tag, _ := strconv.Unquote(field.Tag.Value)
		name, options, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
		if strings.HasPrefix(options, "omit") {
			name += "?"
		}
		fmt.Fprintf(&body, "  %s: %s;\n", name, typeOf(field.Type))
	}
	head := spec.Name.Name
	if len(bases) > 0 {
		head += " extends " + strings.Join(bases, ", ")
	}
	return fmt.Sprintf("export interface %s {\n%s}\n", head, body.String())
}

func typeOf(expr ast.Expr) string {
	switch typed := expr.(type) {
	case *ast.StarExpr:
		return typeOf(typed.X)
	case *ast.MapType:
		return "{ [key: string]: " + typeOf(typed.Value) + " }"
	case *ast.ArrayType:
		if item := typeOf(typed.Elt); item != "byte" {
			return item + "[]"
		}
		return "string" // base64
	case *ast.SelectorExpr:
		if typed.Sel.Name == "Time" {
			return "string"
		}
	case *ast.Ident:
		switch typed.Name {
		case "int", "int64", "float64":
			return "number"
		case "bool":
			return "boolean"
		case "any":
			return "unknown"
		}
		return typed.Name
	}
	return "unknown"
}
