package face

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/tutti/tutti/internal/wire/idempotency"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// What is used of OpenAPI 3.1.
type (
	document struct {
		OpenAPI    string                `json:"openapi"`
		Info       info                  `json:"info"`
		Servers    []server              `json:"servers"`
		Security   []map[string][]string `json:"security,omitempty"`
		Paths      map[string]pathItem   `json:"paths"`
		Components components            `json:"components"`
	}
	info struct {
		Title       string `json:"title"`
		Description string `json:"description,omitempty"`
		Version     string `json:"version"`
	}
	server struct {
		URL string `json:"url"`
	}
	components struct {
		Schemas         map[string]*jsonmap.Schema `json:"schemas"`
		SecuritySchemes map[string]securityScheme  `json:"securitySchemes,omitempty"`
	}
	securityScheme struct {
		Type   string `json:"type"`
		Scheme string `json:"scheme"`
	}
	pathItem struct {
		Post post `json:"post"`
	}
	post struct {
		OperationID string          `json:"operationId"`
		Description string          `json:"description,omitempty"`
		Parameters  []parameter     `json:"parameters"`
		RequestBody body            `json:"requestBody"`
		Responses   map[string]body `json:"responses"`
	}
	parameter struct {
		Name        string          `json:"name"`
		In          string          `json:"in"`
		Description string          `json:"description"`
		Schema      *jsonmap.Schema `json:"schema"`
	}
	body struct {
		Description string           `json:"description"`
		Required    bool             `json:"required,omitempty"`
		Content     map[string]media `json:"content,omitempty"`
	}
	media struct {
		Schema  *jsonmap.Schema `json:"schema"`
		Example json.RawMessage `json:"example,omitempty"`
	}
)

const (
	schemaPrefix = "#/components/schemas/"
	problemName  = "tutti.Problem"
)

func (s *Server) describe(w http.ResponseWriter, r *http.Request) {
	origin := url.URL{Scheme: "http", Host: r.Host}
	if r.TLS != nil {
		origin.Scheme = "https"
	}
	portType := s.operations[0].Port.PortType()
	schemas := &jsonmap.Schemas{Prefix: schemaPrefix}
	d := document{
		OpenAPI:    "3.1.0",
		Info:       info{Title: portType.Name.Local, Description: documentation(portType.Source), Version: "1"},
		Servers:    []server{{cmp.Or(s.options.PublicURL, origin.String())}},
		Paths:      map[string]pathItem{},
		Components: components{Schemas: map[string]*jsonmap.Schema{problemName: problemSchema()}},
	}
	for _, op := range s.operations {
		d.Paths[(&url.URL{Path: path.Join(s.path, op.key)}).EscapedPath()] = pathItem{op.describe(schemas)}
	}
	maps.Copy(d.Components.Schemas, schemas.ByName)
	if s.options.Secured {
		d.Security = []map[string][]string{{"basic": {}}, {"bearer": {}}}
		d.Components.SecuritySchemes = map[string]securityScheme{"basic": {"http", "basic"}, "bearer": {"http", "bearer"}}
	}
	text, _ := json.MarshalIndent(d, "", "  ") // It holds only strings, and JSON of our own.
	writeJSON(w, http.StatusOK, text)
}

func (op *operation) describe(all *jsonmap.Schemas) post {
	content := func(s *jsonmap.Schema, example []byte) map[string]media {
		return map[string]media{"application/json": {s, example}}
	}
	p := post{
		OperationID: op.key,
		Description: documentation(op.Source),
		Parameters: []parameter{{
			Name: idempotency.Header, In: "header", Schema: &jsonmap.Schema{Type: "string"},
			Description: "A request that repeats the key is applied once, and gets the first answer. A different request with it gets 422.",
		}},
		RequestBody: body{op.Input.Name.Local, true, content(op.codec.Describe(op.Input, all, op.optional...), op.sample())},
		Responses: map[string]body{
			"default": {Description: "A refusal or failure", Content: content(&jsonmap.Schema{Ref: schemaPrefix + problemName}, nil)},
		},
	}
	if op.Output == nil {
		p.Responses["202"] = body{Description: "The message is committed"}
		return p
	}
	p.Responses["200"] = body{Description: op.Output.Name.Local, Content: content(op.codec.Describe(op.Output, all), nil)}
	faults := &jsonmap.Schema{}
	for _, f := range op.Faults {
		s := problemSchema()
		name, _ := json.Marshal(f.Name.Local)
		s.Properties["fault"].Enum, s.Properties["detail"] = []json.RawMessage{name}, op.codec.Describe(f.Message, all)
		faults.AnyOf = append(faults.AnyOf, s)
	}
	if len(op.Faults) > 0 {
		p.Responses["422"] = body{Description: "A declared fault or, with no fault, a key that was used for a different request", Content: content(faults, nil)}
	}
	return p
}

func problemSchema() *jsonmap.Schema {
	return &jsonmap.Schema{Type: "object", Required: []string{"error"}, Properties: map[string]*jsonmap.Schema{
		"error":     {Type: "string"},
		"field":     {Type: "string", Description: "The place in the request that does not fit"},
		"fault":     {Type: "string"},
		"namespace": {Type: "string", Description: "The namespace of the fault's name"},
		"detail":    {Description: "The fault's data"},
	}}
}

func documentation(s wsdl.Source) string {
	if n := s.Node.Element(tree.Name{Space: wsdl.Namespace, Local: "documentation"}); n != nil {
		return strings.Join(strings.Fields(n.Text()), " ")
	}
	return ""
}
