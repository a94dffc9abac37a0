// Package api_test holds each release to what the ones before it offered.
package api_test

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/tutti/tutti/internal/testenv"
)

const module = "github.com/tutti/tutti"

func TestPromiseOfTheGoAPI(t *testing.T) {
	listed, err := packages.Load(&packages.Config{Mode: packages.NeedName}, module+"/...")
	if err != nil {
		t.Fatal(err)
	}
	var public []string
	for _, p := range listed {
		if p.Name != "main" && !strings.Contains(p.PkgPath, "/internal") && !strings.Contains(p.PkgPath, "/examples/") {
			public = append(public, p.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, public...)
	if err != nil {
		t.Fatal(err)
	}
	var features []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				for _, feature := range featuresOf(object) {
					features = append(features, "tutti"+strings.TrimPrefix(p.PkgPath, module)+": "+feature)
				}
			}
		}
	}
	testenv.Promise(t, "go.txt", features)
}

// featuresOf gives a struct a line for each field and method, since it may gain more.
// An interface has one line, since a new method would break those who implement it.
func featuresOf(object types.Object) (features []string) {
	text := func(t types.Type) string {
		// Some public types are aliases of internal ones, whose place may change.
		return types.TypeString(unnamed(t), (*types.Package).Name)
	}
	switch o := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", o.Name(), text(o.Type()), o.Val().ExactString())}
	case *types.Var, *types.Func:
		return []string{o.Name() + " " + text(o.Type())}
	}
	name := "type " + object.Name()
	if t, ok := object.Type().Underlying().(*types.Struct); ok {
		features = append(features, name+" struct")
		for field := range t.Fields() {
			if field.Exported() {
				features = append(features, name+" field "+field.Name()+" "+text(field.Type()))
			}
		}
	} else {
		features = append(features, name+" "+text(object.Type().Underlying()))
	}
	if _, isStruct := object.Type().Underlying().(*types.Struct); isStruct && types.Comparable(object.Type()) {
		features = append(features, name+" comparable")
	}
	onValues := types.NewMethodSet(object.Type())
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		m, kind := method.Obj(), " pointer method "
		if onValues.Lookup(m.Pkg(), m.Name()) != nil {
			kind = " method "
		}
		if m.Exported() {
			features = append(features, name+kind+m.Name()+" "+text(method.Type()))
		}
	}
	return features
}

// unnamed drops the names of a function's parameters, which no caller depends on.
func unnamed(t types.Type) types.Type {
	f, ok := t.(*types.Signature)
	if !ok || f.TypeParams().Len() > 0 {
		return t
	}
	bare := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", unnamed(v.Type())))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(f.Params()), bare(f.Results()), f.Variadic())
}
