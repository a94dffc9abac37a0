package engine

import (
	"bytes"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/xml/tree"
)

// FuzzStoredMessage reads the same bytes as a reply, as a message in the inbox
// and as a notice. What can be read must come back the same from being written.
func FuzzStoredMessage(f *testing.F) {
	doc, err := tree.Parse("seed", []byte(`<o:order xmlns:o="urn:o" id="1"><line>a</line><line>b</line></o:order>`), tree.Options{})
	if err != nil {
		f.Fatal(err)
	}
	order := doc.Root()
	content := &value.Message{
		Parts:   []value.Value{value.Element(order), value.Text("a"), value.Number(1.5), value.Bool(true), {}},
		Headers: []*tree.Node{order.Child(0)},
	}
	fault := encodeContent(nil, &value.Fault{Name: order.Name(), Data: value.Of(content), Type: order.Name(), Reason: "no"})
	f.Add(encodeContent(content, nil))
	f.Add(fault)
	f.Add((&message{content: content, trace: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}).encode())
	f.Add(notice{kind: replyNotice, request: "7@1", text: string(fault)}.encode())
	f.Add(notice{kind: changedNotice, instance: 7, yield: time.Second}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		checkStoredContent(t, data)
		w := decodeNotice(data)
		if again := decodeNotice(append(w.encode(), data...)); again != w {
			t.Errorf("%+v, with more fields after it, comes back as %+v", w, again)
		}
		if w.kind == replyNotice {
			checkStoredContent(t, []byte(w.text))
		}
	})
}

func checkStoredContent(t *testing.T, data []byte) {
	content, fault, err := decodeContent(data)
	m, errMessage := decodeMessage(store.Message{Body: data})
	if err != nil {
		if errMessage == nil {
			t.Errorf("it is read as a message, but as a reply: %v", err)
		}
		return
	}
	written := encodeContent(content, fault)
	if c, f, err := decodeContent(written); err != nil || !bytes.Equal(encodeContent(c, f), written) {
		t.Errorf("%v, %v comes back as %v, %v, %v", content, fault, c, f, err)
	}
	if _, _, err := decodeContent(written[:len(written)-1]); err == nil {
		t.Error("it is read though its end is cut off")
	}
	if errMessage != nil {
		return
	}
	again, err := decodeMessage(store.Message{Body: m.encode()})
	if err != nil || again.trace != m.trace || !bytes.Equal(encodeContent(again.content, fault), written) {
		t.Errorf("%+v comes back as %+v, %v", m, again, err)
	}
}
