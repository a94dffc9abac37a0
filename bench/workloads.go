package main

import (
	"fmt"
	"strings"
)

func total(n int) string { return fmt.Sprintf(">%d</", n) }

func (b *bench) orderFor(key string) string { return strings.Replace(b.order, "ORDER-ID", key, 1) }

func (b *bench) quote(c *client, key string) error {
	return c.call("Quote", "quote", b.orderFor(key), total(213))
}

func (b *bench) orchestrate(c *client, key string) error {
	return c.call("Orchestrate", "place", b.orderFor(key), total(42))
}

func (b *bench) openConversation(c *client, key string) error {
	return c.call("Conversation", "open", b.orderFor(key), "")
}

func (b *bench) conversation(c *client, key string) error {
	if err := b.openConversation(c, key); err != nil {
		return err
	}
	return b.closeConversation(c, key)
}

func (*bench) closeConversation(c *client, key string) error {
	return c.call("Conversation", "close", `<ticket xmlns="urn:tutti:workloads"><id>`+key+`</id></ticket>`, ">"+key+"</")
}

func sized(process, operation string, n, want int) job {
	return func(c *client, _ string) error {
		return c.call(process, operation, fmt.Sprintf(`<job xmlns="urn:tutti:workloads"><n>%d</n></job>`, n), total(want))
	}
}

func compute(passes int) job {
	sum := 0
	for i := range passes {
		sum += i % 7
	}
	return sized("Compute", "count", passes, sum)
}

func fanout(width int) job { return sized("Fanout", "spread", width, width) }

// largeQuote is a quote for so many items.
func largeQuote(items int) job {
	body := `<order xmlns="urn:tutti:workloads"><id>large</id><customer>Example Hardware Ltd</customer>` +
		strings.Repeat(`<item><sku>SKU-0001</sku><label>Stainless steel hinge, box of twelve</label><price>2</price></item>`, items) +
		`</order>`
	return func(c *client, _ string) error { return c.call("Quote", "quote", body, total(2*items)) }
}
