package dialect_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/tutti/tutti/internal/bpel/dialect"
)

func TestChoice(t *testing.T) {
	for want, samples := range map[dialect.Name][]sample{
		dialect.Standard: {{}},
		dialect.ODE:      {{attrs: xpath2}, {version: draft}, {version: version11}, {attrs: `ode:x="1"`}, {files: map[string]string{"deploy.xml": "<deploy/>"}}},
		dialect.OpenESB: {
			{attrs: `sxed:x="1"`}, {files: map[string]string{"jbi.xml": "<jbi/>"}}, {files: map[string]string{"nbproject/project.xml": "<project/>"}},
			{wsdl: service("http://localhost:${HttpDefaultPort}/a", "")},
		},
		dialect.Oracle: {{attrs: `ora:x="1"`}, {files: map[string]string{"composite.xml": "<composite/>"}}},
	} {
		for _, s := range samples {
			s.body = echo
			if found, findings := s.read(); len(found) != 1 || found[0].Dialect != want {
				t.Errorf("%+v is not read as %s: %v", s, want, findings)
			}
		}
	}
}

func service(address, body string) string {
	return `<binding name="B" type="t:Service"><soap:binding transport="http://schemas.xmlsoap.org/soap/http"/><operation name="go"><input>` + body +
		`</input></operation></binding><service name="S"><port name="P" binding="t:B"><soap:address location="` + address + `"/></port></service>`
}

func TestEveryDialect(t *testing.T) {
	const remote = "http://127.0.0.1:1/test.wsdl"
	moved := []string{`location="test.wsdl"`, `location="` + remote + `"`}
	windows, _ := charmap.Windows1252.NewEncoder().String("€é")
	chinese, _ := simplifiedchinese.GBK.NewEncoder().String("流程")
	encoded := func(name string) []string {
		return []string{"<process ", `<?xml version="1.0" encoding="` + name + `"?><process `}
	}
	for _, name := range []dialect.Name{dialect.Standard, dialect.ODE, dialect.OpenESB, dialect.Oracle} {
		try(t, name, map[string]sample{
			"foreign markup": {attrs: `other:x="1"`, head: `<other:layout/>`, body: `<assign xml:space="preserve"><other:note/>` + cp("1", "$out.p") + `</assign>`, want: "1"},
			"no valid URI":   {edit: []string{"urn:process", "my process|1"}, body: gives("1"), want: "1"},
			"a catalog": {edit: moved, body: gives("1"), want: "1", files: map[string]string{
				"catalog.xml": `<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><system systemId="` + remote + `" uri="test.wsdl"/></catalog>`,
			}},
			"windows-1252":  {edit: encoded("windows-1252"), body: gives("'" + windows + "'"), want: "€é"},
			"GBK":           {edit: encoded("GBK"), body: gives("'" + chinese + "'"), want: "流程"},
			"a BOM":         {edit: []string{"<process ", "\uFEFF<process ", "\n", "\r\n"}, body: gives("1"), want: "1"},
			"24 levels":     {body: strings.Repeat("<scope>", 24) + gives("1") + strings.Repeat("</scope>", 24), want: "1"},
			"SOAP encoding": {wsdl: service("http://127.0.0.1:1/", `<soap:body use="encoded"/>`), body: echo, fails: `SOAP encoding.*use="literal"`},
		})
	}
	try(t, dialect.Standard, map[string]sample{
		"no network":           {edit: moved, body: echo, fails: "catalog.xml"},
		"a dialect is offered": {body: `<assign colour="red">` + cp("1", "$out.p") + `</assign>`, fails: "--dialect ode"},
		"no missing nodes":     {body: assign(cp("1", "$out.p/a")), want: ".*(selectionFailure|uninitializedVariable).*"},
	})
}

func TestTolerance(t *testing.T) {
	const sets = `<correlationSets><correlationSet name="c" properties="t:key"/></correlationSets>`
	imported := func(location string) []string { return []string{`location="test.wsdl"`, `location="` + location + `"`} }
	elsewhere := map[string]string{"test.wsdl": "", "Wsdl/Other.wsdl": definitions}
	for _, name := range []dialect.Name{dialect.ODE, dialect.OpenESB, dialect.Oracle} {
		try(t, name, map[string]sample{
			"order":                  {head: sets, body: `<if>` + gives("1") + `<condition>true()</condition></if>`, want: "1", warns: "element-order"},
			"true for yes":           {edit: []string{`createInstance="yes"`, `createInstance="true"`}, body: gives("1"), want: "1", warns: "bad-boolean"},
			"an old pattern":         {head: sets, body: strings.Replace(invoke, "/>", `><correlations><correlation set="c" initiate="rendezvous" pattern="out"/></correlations></invoke>`, 1), want: "called", warns: `"out" is taken as`},
			"unknown attribute":      {attrs: `colour="red"`, body: gives("1"), want: "1", warns: "unknown-attribute"},
			"unknown element":        {body: gives("1") + `<ponder/>`, want: "1", warns: "unknown-element"},
			"no NCName":              {edit: []string{`name="Test"`, `name="Test" `}, body: `<empty name="do it (1)"/>` + gives("1"), want: "1", warns: "bad-name"},
			"wrong namespace":        {edit: []string{`import namespace="urn:test"`, `import namespace="urn:wrong"`}, body: gives("1"), want: "1", warns: "SA00011"},
			"Windows path":           {edit: imported(`wsdl\Other.WSDL`), files: elsewhere, body: gives("1"), want: "1", warns: "import-moved"},
			"by namespace":           {edit: imported("http://127.0.0.1:1/a?wsdl"), files: elsewhere, body: gives("1"), want: "1", warns: "import-moved"},
			"no location":            {edit: []string{`location="test.wsdl"`, ``}, body: gives("1"), want: "1"},
			"unused and gone":        {edit: []string{`<partnerLinks>`, `<import namespace="urn:gone" location="gone.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/><partnerLinks>`}, body: gives("1"), want: "1", warns: "gone.wsdl"},
			"empty containers":       {body: `<sequence/><flow><links/></flow><assign/><scope><faultHandlers/><eventHandlers/><empty/></scope><if><condition>true()</condition></if>` + gives("1"), want: "1"},
			"before the start":       {edit: []string{`<sequence><receive`, `<sequence>` + gives("1") + `<receive`}, want: "1", warns: "SA00056"},
			"no role":                {edit: []string{`</partnerLinks>`, `<partnerLink name="idle" partnerLinkType="t:Link"/></partnerLinks>`}, body: gives("1"), want: "1"},
			"no such element":        {vars: `<variable name="v" element="t:unknown"/>`, body: assign(cp("1", "$v"), cp("string($v)", "$out.p")), want: "1"},
			"undeclared exchange":    {edit: []string{`operation="go" variable=`, `messageExchange="m" operation="go" variable=`}, body: gives("1"), want: "1"},
			"bare literal":           {body: assign(cp(`<t:out><a xmlns="">1</a></t:out>`, "$out.p")), want: "<a>1</a>"},
			"whole message":          {vars: `<variable name="v" messageType="t:in"/>`, body: assign(cp("$in", "$v"), cp("$v.p/a", "$out.p")), want: "hello"},
			"stale text":             {body: `<assign><copy><from variable="in" part="p">a</from><to variable="out" part="p"/></copy></assign>`, want: whole},
			"empty query":            {body: `<assign><copy><from variable="in" part="p"><query/></from><to variable="out" part="p"><query><![CDATA[]]></query></to></copy></assign>`, want: whole},
			"alias from the element": {edit: []string{"<vprop:query>a<", "<vprop:query>/a<"}, body: gives("bpel:getVariableProperty('in', 't:key')"), want: "hello"},
			"alias from above it":    {edit: []string{"<vprop:query>a<", "<vprop:query>/t:in/a<"}, body: gives("bpel:getVariableProperty('in', 't:key')"), want: "hello"},
			"alias from a part": {
				wsdl: `<vprop:propertyAlias propertyName="t:key" messageType="t:typed" part="data"><vprop:query>/data/a</vprop:query></vprop:propertyAlias>`,
				vars: `<variable name="v" messageType="t:typed"/>`, body: assign(cp("$in.p", "$v.data")) + gives("bpel:getVariableProperty('v', 't:key')"), want: "hello",
			},
			"absolute query":    {body: `<assign><copy><from variable="in" part="p"><query>/t:in/a</query></from><to variable="out" part="p"/></copy></assign>`, want: "hello"},
			"query from inside": {body: `<assign><copy><from variable="in" part="p"><query>/a</query></from><to variable="out" part="p"/></copy></assign>`, want: "hello"},
			"query by variable": {body: echo + `<assign><copy><from variable="in" part="p"><query>$in.p/a</query></from><to variable="out" part="p"><query>$out.p/n</query></to></copy></assign>`, want: ".*<n>hello</n>.*"},
			"qualified target":  {body: caught(`<catchAll><compensateScope target="t:S"/></catchAll>`, `<scope name="S"><compensationHandler>`+gives("1")+`</compensationHandler><empty/></scope><throw faultName="oops"/>`), want: "1"},
			"outer fault variable": {
				vars: `<variable name="f" messageType="t:in"/>`, want: "hello",
				body: caught(`<catch faultName="t:oops" faultVariable="f"><empty/></catch>`, `<throw faultName="t:oops" faultVariable="in"/>`) + gives("$f.p/a"),
			},
			"type with no variable": {body: caught(`<catch faultName="t:oops" faultMessageType="t:in">`+gives("1")+`</catch>`, `<throw faultName="t:oops" faultVariable="in"/>`), want: "1"},
			"both fault types":      {body: caught(`<catch faultName="t:oops" faultVariable="f" faultMessageType="t:in" faultElement="t:in">`+gives("$f.p/a")+`</catch>`, `<throw faultName="t:oops" faultVariable="in"/>`), want: "hello"},
			"unquoted duration":     {body: `<wait><for>PT0S</for></wait>` + gives("1"), want: "1"},
			"counter declared":      {body: `<forEach counterName="i" parallel="no"><startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue><completionCondition/>` + gives("$i") + `</forEach>`, want: "2"},
			"no pattern":            {head: sets, body: strings.Replace(invoke, "/>", `><correlations><correlation set="c" initiate="yes"/></correlations></invoke>`, 1), want: "called"},
			"unused broken type":    {wsdl: `<plnk:partnerLinkType name="Stale"><plnk:role name="r" portType="t:Gone"/></plnk:partnerLinkType>`, body: gives("1"), want: "1", warns: "Gone"},
			"unused broken alias":   {wsdl: `<vprop:propertyAlias propertyName="t:key" messageType="t:gone" part="p"/><vprop:propertyAlias propertyName="t:key" messageType="t:typed"/>`, body: gives("1"), want: "1", warns: "gone"},
			"unused broken port":    {wsdl: `<service name="Stale"><port name="P" binding="t:Gone"/></service><binding name="Old" type="t:Gone"/>`, body: gives("1"), want: "1", warns: "Gone"},
			"unused broken message": {wsdl: `<portType name="Stale"><operation name="o"><input message="t:gone"/></operation></portType>`, body: gives("1"), want: "1", warns: "gone"},
			"a used broken type":    {edit: []string{`portType="t:Service"/></plnk`, `portType="t:Gone"/></plnk`}, body: gives("1"), fails: "Gone"},
			"no output variable":    {body: gives("1") + strings.Replace(invoke, ` outputVariable="out"`, "", 1), want: "1", calls: "hello"},
			"nested isolation":      {body: `<scope isolated="yes"><scope isolated="yes">` + gives("1") + `</scope></scope>`, want: "1"},
			"a bare path":           {body: `<if><condition>$in.p/a = hello</condition>` + gives("1") + `<else>` + gives("2") + `</else></if>`, want: "2|.*subLanguageExecutionFault.*"},
			"two literals":          {body: `<if><condition>false()</condition>` + assign(cp(`<literal><a/><b/></literal>`, "$out.p")) + `</if>` + gives("1"), want: "1"},
			"an empty copy":         {body: `<assign><copy><from/><to/></copy></assign>` + gives("1"), want: "1"},
		})
	}
}

func TestOldVersions(t *testing.T) {
	old := func(links, properties string) []string {
		return []string{
			"http://docs.oasis-open.org/wsbpel/2.0/plnktype", links, "http://docs.oasis-open.org/wsbpel/2.0/varprop", properties,
			`portType="t:Service"/></plnk:p`, `><plnk:portType name="t:Service"/></plnk:role></plnk:p`,
			`><vprop:query>a</vprop:query></vprop:propertyAlias>`, ` query="/t:in/a"/>`,
		}
	}
	to := func(from string) string {
		return `<assign><copy>` + from + `<to variable="out" part="p"/></copy></assign>`
	}
	of := func(expression string) string { return to(`<from expression="` + expression + `"/>`) }
	samples := map[string]sample{
		"switch": {want: "2", body: `<switch><case condition="false()">` + of("1") + `</case><case condition="bpel:getVariableData('in', 'p', '/t:in/n') = 3">` + of("2") +
			`</case><otherwise>` + of("3") + `</otherwise></switch>`},
		"while": {vars: `<variable name="i" type="xs:int"/>`, want: "3", body: `<assign><copy><from expression="0"/><to variable="i"/></copy></assign>
			<while condition="bpel:getVariableData('i') &lt; 3"><assign><copy><from expression="bpel:getVariableData('i') + 1"/><to variable="i"/></copy></assign></while>` + to(`<from variable="i"/>`)},
		"links": {want: "1", body: `<flow suppressJoinFailure="yes"><links><link name="l"/></links><empty><source linkName="l" transitionCondition="false()"/></empty>
			<sequence joinCondition="not(bpel:getLinkStatus('l'))"><target linkName="l"/>` + of("1") + `</sequence></flow>`},
		"literal":              {body: to(`<from>it's text</from>`), want: "it's text"},
		"literal tree":         {body: to(`<from><t:out><a xmlns="">1</a></t:out></from>`), want: "<a>1</a>"},
		"query":                {body: to(`<from variable="in" part="p" query="/t:in/item[2]"/>`), want: "y"},
		"typed query":          {vars: `<variable name="v" messageType="t:typed"/>`, want: "3", body: `<assign><copy><from variable="in" part="p"/><to variable="v" part="data"/></copy></assign>` + to(`<from variable="v" part="data" query="/data/n"/>`)},
		"property":             {body: of("bpel:getVariableProperty('in', 't:key')"), want: "hello"},
		"computed path":        {body: of("bpel:getVariableData('in', 'p', concat('/t:in/item[', 2, ']'))"), want: "y"},
		"alarm":                {body: `<pick><onMessage partnerLink="client" portType="t:Service" operation="tell" variable="out"><empty/></onMessage><onAlarm for="'PT0S'">` + of("1") + `</onAlarm></pick>`, want: "1"},
		"event":                {body: `<scope><eventHandlers><onMessage partnerLink="client" portType="t:Service" operation="tell" variable="out"><empty/></onMessage></eventHandlers>` + of("1") + `</scope>`, want: "1"},
		"terminate":            {body: `<terminate/>`, want: ".*Fault.*"},
		"compensate":           {body: caught(`<catchAll><compensate scope="S"/></catchAll>`, `<scope name="S"><compensationHandler>`+of("1")+`</compensationHandler><empty/></scope><throw faultName="t:oops"/>`), want: "1"},
		"standard fault":       {body: caught(`<catch faultName="bpel:selectionFailure">`+of("1")+`</catch>`, to(`<from variable="in" part="p" query="/t:in/z"/>`)), want: "1"},
		"process compensation": {edit: []string{"<sequence><receive", "<compensationHandler><empty/></compensationHandler><sequence><receive"}, body: of("1"), want: "1"},
	}
	for name, s := range samples {
		s.version, s.edit = version11, append(s.edit, old("http://schemas.xmlsoap.org/ws/2003/05/partner-link/", version11)...)
		samples[name] = s
	}
	try(t, "", samples)
	edit := old("http://schemas.xmlsoap.org/ws/2004/03/partner-link/", draft)
	try(t, "", map[string]sample{
		"draft then":     {version: draft, edit: edit, body: `<if><condition>bpel:getVariableProperty('in', 't:key') = 'hello'</condition><then>` + gives("1") + `</then></if>`, want: "1"},
		"draft fault":    {version: draft, edit: edit, body: caught(`<catch faultName="bpel:selectionFailure">`+gives("1")+`</catch>`, gives("$in.p/z")), want: "1"},
		"draft data":     {version: draft, edit: edit, attrs: xpath2, body: gives("bpel:getVariableData('in', 'p', 'a')"), want: "hello"},
		"draft switch":   {version: draft, edit: edit, body: `<switch><case><condition>true()</condition>` + gives("1") + `</case></switch>`, want: "1"},
		"draft forEach":  {version: draft, edit: edit, want: "2", body: `<forEach counterName="i" parallel="no"><iterator><startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue></iterator><scope>` + gives("$i") + `</scope></forEach>`},
		"draft toPart":   {version: draft, edit: edit, vars: `<variable name="v" element="t:in"/>`, want: "called", calls: "hello", body: assign(cp("$in.p", "$v")) + `<invoke partnerLink="partner" operation="go" outputVariable="out"><toPart part="p" fromVariable="v"/></invoke>`},
		"draft endpoint": {version: draft, edit: edit, want: "called", calls: "^http://127.0.0.1:1/there", body: `<assign><copy><from><literal><service-ref><wsa:EndpointReference xmlns:wsa="http://schemas.xmlsoap.org/ws/2003/03/addressing"><wsa:Address>http://127.0.0.1:1/there</wsa:Address></wsa:EndpointReference></service-ref></literal></from><to partnerLink="partner"/></copy></assign>` + invoke},
	})
}

func TestXPath2(t *testing.T) {
	samples := map[string]sample{
		"a construct outside the subset": {attrs: xpath2, body: gives("$in.p/a treat as element()"), fails: "treat as"},
		"a function outside the subset":  {attrs: xpath2, body: gives("collection('a')"), fails: "collection"},
		"on one expression":              {body: `<assign><copy><from ` + strings.Fields(xpath2)[0] + `>if (1) then 2 else 3</from><to>$out.p</to></copy></assign>`, want: "2"},
		"typed variables": {
			attrs: xpath2, vars: `<variable name="i" type="xs:int"/><variable name="b" type="xs:boolean"/><variable name="d" type="xs:dateTime"/>`, want: "6 true 2020-01-02T00:00:00Z",
			body: assign(cp("2 + 1", "$i"), cp("$i = 3", "$b"), cp("'2020-01-01T00:00:00Z'", "$d"), cp("concat(abs($i + number('3')), ' ', $b, ' ', $d + xs:dayTimeDuration('P1D'))", "$out.p")),
		},
		"a wait": {attrs: xpath2, body: `<wait><for>xs:dayTimeDuration('PT0S')</for></wait><wait><until>current-dateTime()</until></wait>` + gives("1"), want: "1"},
		"a 2.0 stylesheet": {body: gives("bpel:doXslTransform('a.xsl', $in.p)"), want: "X-Y", files: map[string]string{
			"a.xsl": `<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/*"><o>` +
				`<xsl:value-of select="string-join(for $i in item return upper-case($i), '-')"/></o></xsl:template></xsl:stylesheet>`,
		}},
	}
	for expression, want := range map[string]string{
		`if ($in.p/n gt '2') then 'a' else 'b'`:                                                   "a",
		`sum(for $i in 1 to xs:integer($in.p/n) return $i * $i)`:                                  "14",
		`some $i in $in.p/item satisfies $i eq 'y'`:                                               "true",
		`every $i in $in.p/item satisfies $i eq 'y'`:                                              "false",
		`string-join(reverse(($in.p/item, 'z')), '')`:                                             "zyx",
		`($in.p/n cast as xs:integer) idiv 2`:                                                     "1",
		`$in.p/n + 1`:                                                                             "4",
		`concat($in.p/n, ' ', $in.p/n div 2, ' ', 10 div 4)`:                                      "3 1.5 2.5",
		`xs:date('2020-02-28') + xs:dayTimeDuration('P2D')`:                                       "2020-03-01",
		`xs:dateTime('2020-01-02T00:00:00Z') - xs:dateTime('2020-01-01T12:00:00Z')`:               "PT12H",
		`fn:year-from-date(xs:date('2020-02-28'))`:                                                "2020",
		`replace(upper-case($in.p/a), 'L+', '-')`:                                                 "HE-O",
		`count(distinct-values(tokenize('a b a', ' ')))`:                                          "2",
		`max((1, $in.p/n)) + avg((2, 4))`:                                                         "6",
		`exists($in.p/z) or empty($in.p/a)`:                                                       "false",
		`$in.p/*:a/text()`:                                                                        "hello",
		`$in.p/item[last()]/string()`:                                                             "y",
		`round-half-to-even(2.345, 2)`:                                                            "2.34",
		`$in.p/a (: a comment :) = ('hi', 'hello')`:                                               "true",
		`$in.p/n castable as xs:int`:                                                              "true",
		`format-dateTime(xs:dateTime('2020-01-02T03:04:05'), '[Y]/[M01]')`:                        "2020/01",
		`substring($in.p/a, 2, $in.p/n)`:                                                          "ell",
		`string-length($in.p/n) + number($in.p/@id)`:                                              "8",
		`encode-for-uri('a b')`:                                                                   "a%20b",
		`deep-equal($in.p/item[1], $in.p/item[2])`:                                                "false",
		`seconds-from-dateTime(adjust-dateTime-to-timezone(xs:dateTime('2020-01-02T03:04:05Z')))`: "5",
		`count($in.p/* except $in.p/item)`:                                                        "2",
		`compare('a', 'b')`:                                                                       "-1",
	} {
		samples[expression] = sample{attrs: xpath2, body: gives(expression), want: want}
	}
	try(t, "", samples)
}

func TestODE(t *testing.T) {
	edited := func(expression, want string) sample {
		return sample{attrs: xpath2, body: echo + gives(expression), want: want}
	}
	copied := func(attrs, from, to string) string {
		return strings.Replace(assign(cp(from, to)), "<copy>", "<copy "+attrs+">", 1)
	}
	const header = `<message name="headers"><part name="h" element="t:out"/></message>`
	try(t, dialect.ODE, map[string]sample{
		"no deeper nodes":     {body: assign(cp("1", "$out.p/a")), want: ".*selectionFailure.*"},
		"insertMissingToData": {attrs: xpath2, body: copied(`insertMissingToData="yes"`, "1", "$out.p/child::box/@id"), want: `<box id="1"/>`},
		"into a deleted node": {attrs: xpath2, want: "<box><a>2</a></box>", body: copied(`insertMissingToData="yes"`, "1", "$out.p/box/a") + gives("ode:delete($out.p/box)") +
			`<assign><copy insertMissingToData="yes"><from>2</from><to variable="out" part="p"><query>/box/child::a</query></to></copy></assign>`},
		"into text":             {body: assign(cp(`<literal><t:out><a xmlns=""/></t:out></literal>`, "$out.p"), cp("1", "$out.p/a/text()")), edit: []string{`<a xmlns=""/>`, `<a xmlns="">old</a>`}, want: "<a>1</a>"},
		"ignoreMissingFromData": {body: gives("1") + copied(`ignoreMissingFromData="yes"`, "$in.p/z", "$out.p"), want: "1"},
		"ignoreUninitialized":   {vars: `<variable name="v" type="xs:int"/>`, body: gives("1") + copied(`ignoreUninitializedFromVariable="yes"`, "$v", "$out.p"), want: "1"},
		"getVariableData":       {body: gives("bpel:getVariableData('in', 'p', 'item[1]')"), want: "x"},
		"Jaxen":                 {body: gives("concat(upper-case($in.p/a), 6 div 2)"), want: "HELLO3"},
		"variables":             {attrs: xpath2, body: gives("concat($ode:pid > 0, $ode:processQName, $ode:currentEventDateTime le current-dateTime())"), want: `true\{urn:process\}Testtrue`},
		"combine-url":           {body: gives("ode:combine-url('http://a/b/c', '../d')"), want: "http://a/d"},
		"compose-url":           {body: gives("ode:composeUrl('/{a}/{b}', 'a', 'x y')"), want: "/x%20y/"},
		"expand-template":       {body: gives("ode:expand-template('/{a}/{b}', $in.p)"), want: `/hello/\{b\}`},
		"split":                 {body: gives("ode:split-to-elements('a, b', ',', 'item')"), want: "<item>a</item><item>b</item>"},
		"durations":             {attrs: xpath2, body: gives("xs:date('2020-01-01') + ode:yearMonthDuration('P1M') + ode:dayTimeDuration('P1D')"), want: "2020-02-02"},
		"insert-before":         edited("ode:insert-before($out.p, $out.p/item[2], $in.p/n)", ".*<item>x</item><n>3</n><item>y</item>"),
		"insert-after":          edited("ode:insert-after($out.p, $out.p/a, $in.p/n)", "<a>hello</a><n>3</n><n>3</n>.*"),
		"insert first":          edited("ode:insert-as-first-into($out.p, $in.p/n)", "<n>3</n>"+whole),
		"insert last":           edited("ode:insert-as-last-into($out.p, $in.p/a)", whole+"<a>hello</a>"),
		"delete":                edited("ode:delete($out.p, $out.p/item)", "<a>hello</a><n>3</n>"),
		"rename":                edited("ode:rename($out.p/a, 'z')", "<z>hello</z>.*"),
		"anyType":               {vars: `<variable name="v" type="xs:anyType"/>`, body: assign(cp("$in.p", "$v"), cp("$v/a", "$out.p")), want: "hello"},
		"a header of another message": {
			wsdl: header + service("http://127.0.0.1:1/", `<soap:header message="t:headers" part="h"/>`), want: "called", calls: `Header>.*<t:out><a>1</a></t:out>.*Header>`,
			body: `<assign><copy><from><literal><t:out><a xmlns=""/></t:out></literal></from><to variable="in" header="h"/></copy>
				<copy><from>1</from><to variable="in" header="h"><query>a</query></to></copy></assign>` + invoke,
		},
		"text in such a header": {
			wsdl: header + service("http://127.0.0.1:1/", `<soap:header message="t:headers" part="h"/>`), want: "called", calls: `>1</(\w+:)?out></soapenv:Header>`,
			body: `<assign><copy><from>1</from><to variable="in" header="h"/></copy></assign>` + invoke,
		},
		"an alias for a header": {
			wsdl: `<vprop:propertyAlias propertyName="t:key" messageType="t:out" header="tenant"/>`, want: "1",
			head: `<correlationSets><correlationSet name="c" properties="t:key"/></correlationSets>`,
			edit: []string{`variable="out"/></sequence>`, `variable="out"><correlations><correlation set="c" initiate="yes"/></correlations></reply></sequence>`},
			body: `<assign><copy><from>'north'</from><to variable="out" header="tenant"/></copy></assign>` + gives("1"),
		},
		"a set that is initiated twice": {
			head: `<correlationSets><correlationSet name="c" properties="t:key"/></correlationSets>`, want: "called",
			body: strings.Repeat(strings.Replace(invoke, "/>", `><correlations><correlation set="c" initiate="yes" pattern="request"/></correlations></invoke>`, 1)+assign(cp("2", "$in.p/a")), 2),
		},
		"atomic":          {body: `<scope atomic="yes">` + gives("1") + `</scope>`, want: "1"},
		"query attribute": {body: `<assign><copy><from variable="in" part="p" query="a"/><to>$out.p</to></copy></assign>`, want: whole, warns: "query is ignored"},
		"must understand": {edit: []string{"<import ", `<extensions><extension namespace="urn:x" mustUnderstand="yes"/></extensions><import `}, body: gives("1"), want: "1", warns: "SA00009"},
		"an atomic assign": {
			body: gives("1") + caught(`<catchAll><empty/></catchAll>`, assign(cp("2", "$out.p"), cp("$in.p/z", "$out.p"))), want: "1", warns: "changed-behavior.*none is kept",
		},
		"validate":            {body: `<assign validate="yes">` + cp("1", "$out.p") + `</assign>`, want: ".*invalidVariables.*", warns: "changed-behavior: ODE ignores validate"},
		"isolated":            {body: `<scope isolated="yes">` + gives("1") + `</scope>`, want: "1", warns: "changed-behavior: ODE ignores isolated"},
		"exitOnStandardFault": {attrs: `exitOnStandardFault="yes"`, body: caught(`<catchAll>`+gives("1")+`</catchAll>`, gives("$in.p/z")), want: ".*Fault.*", warns: "changed-behavior"},
		"initial value":       {vars: `<variable name="v" type="xs:int"><from>5</from></variable>`, body: gives("$v"), want: "5", warns: "changed-behavior"},
	})
}

func TestMissingNodes(t *testing.T) {
	for _, name := range []dialect.Name{dialect.OpenESB, dialect.Oracle} {
		try(t, name, map[string]sample{
			"in the schema's order": {body: assign(cp("1", "$out.p/z"), cp("2", "$out.p/box/n"), cp("3", "$out.p/a"), cp("4", "$out.p/box/@id")), want: `<a>3</a><box id="4"><n>2</n></box><z>1</z>`},
			"by position": {
				body: `<forEach counterName="i" parallel="no"><startCounterValue>1</startCounterValue><finalCounterValue>count($in.p/item)</finalCounterValue><scope>` +
					assign(cp("$in.p/item[$i]", "$out.p/item[$i]")) + `</scope></forEach>` + assign(cp("1", "$out.p/item[count($out.p/item) + 1]")),
				want: "<item>x</item><item>y</item><item>1</item>",
			},
			"of a type": {vars: `<variable name="v" messageType="t:typed"/>`, body: assign(cp("1", "$v.data/box/a"), cp("$v.data", "$out.p")), want: "<box><a>1</a></box>"},
		})
	}
}

func TestOpenESB(t *testing.T) {
	down := assign(cp("'down'", "$in.p")) + invoke
	try(t, "", map[string]sample{
		"trace": {want: "1", logs: `WARN[^\n]*before hello.*ERROR[^\n]*after 1`, body: `<assign><sxt:trace><sxt:log level="warning" location="onStart"><from>concat('before ', $in.p/a)</from></sxt:log>
			<sxt:alert level="major" location="onComplete"><from>concat('after ', $out.p)</from></sxt:alert></sxt:trace>` + cp("1", "$out.p") + `</assign>`},
		"trace of a message": {want: "1", logs: "hello", body: `<empty><sxt:trace><sxt:log level="info" location="onStart"><from variable="in"/></sxt:log></sxt:trace></empty>` + gives("1")},
		"trace that fails":   {want: "1", body: `<empty><sxt:trace><sxt:log level="info" location="onStart"><from>$out.p/a</from></sxt:log></sxt:trace></empty>` + gives("1")},
		"systemFault":        {want: ".*503.*", body: caught(`<catch faultName="sxeh:systemFault" faultVariable="f" faultMessageType="sxeh:faultMessage">`+gives("$f.fault")+`</catch>`, down)},
		"its own import": {
			edit: []string{"<partnerLinks>", `<import namespace="` + sun + `/ErrorHandling" location="` + sun + `/ErrorHandling" importType="http://schemas.xmlsoap.org/wsdl/"/><partnerLinks>`},
			body: caught(`<catch faultName="sxeh:systemFault" faultVariable="f" faultMessageType="sxeh:faultMessage">`+gives("1")+`</catch>`, down), want: "1",
		},
		"marshal":        {body: gives("sxxf:doUnMarshal(sxxf:doMarshal($in.p))"), want: whole},
		"times":          {body: gives("concat(sxxf:date-less-than('2001-01-01', sxxf:current-date()), sxxf:time-less-than('10:00:00', '09:00:00'), sxxf:dateTime-less-than('2001-01-01T00:00:00', sxxf:current-dateTime()), sxxf:current-time())"), want: `truefalsetrue\d\d:.*`},
		"ids":            {body: gives("concat(sxxf:getGUID() = sxxf:getGUID(), ' ', sxxf:getGUID(), ' ', sxxf:getBPId())"), want: `false [-0-9a-f]{36} \S+`},
		"ignore":         {attrs: `sxed:x="" ignoreMissingFromData="yes"`, body: gives("1") + gives("$in.p/z"), want: "1"},
		"a JBI property": {body: gives("1") + `<assign><copy><from>2</from><to variable="out" nm:nmProperty="a" xmlns:nm="` + sun + `/NMProperty"/></copy></assign>`, want: "1", warns: "changed-behavior.*skipped"},
		"editor":         {body: gives(`$in.p/item[1]<sxed:editor><sxed:predicate path="$in.p/item[1]" source="from"/></sxed:editor>`), want: "x"},
		"stylesheets":    {attrs: `sxed:x=""`, body: gives("bpel:doXslTransform('urn:stylesheets:a.xsl', $in.p)"), want: "hello", files: map[string]string{"a.xsl": stylesheet}},
		"JDBC": {
			wsdl: `<binding name="B" type="t:Service"><jdbc:binding xmlns:jdbc="http://schemas.sun.com/jbi/wsdl-extensions/jdbc/"/></binding>`,
			body: invoke, want: "called", warns: "unbound-port.*JDBC",
		},
	})
}

const stylesheet = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:param name="more.p"/>` +
	`<xsl:template match="/*"><o><xsl:value-of select="a"/><xsl:if test="$more.p"><xsl:value-of select="$more.p//n"/></xsl:if></o></xsl:template></xsl:stylesheet>`

func TestOracle(t *testing.T) {
	edit := func(operation, from, to string) string {
		return echo + assign(`<bpelx:`+operation+`><bpelx:from>`+from+`</bpelx:from><bpelx:to>`+to+`</bpelx:to></bpelx:`+operation+`>`)
	}
	amidText := func(to string) string {
		return assign(`<copy><from><literal><t:out xmlns="">1<b/>2<b/>4</t:out></literal></from><to>$out.p</to></copy>`,
			`<bpelx:copyList><bpelx:from>$in.p/n</bpelx:from><bpelx:to>`+to+`</bpelx:to></bpelx:copyList>`)
	}
	xsl := map[string]string{"xsl/a.xsl": stylesheet}
	try(t, "", map[string]sample{
		"append":             {body: edit("append", "$in.p/item", "$out.p"), want: whole + "<item>x</item><item>y</item>"},
		"insertBefore":       {body: edit("insertBefore", "$in.p/n", "$out.p/a"), want: "<n>3</n>" + whole},
		"insertAfter":        {body: edit("insertAfter", "$in.p/n", "$out.p/item"), want: whole + "<n>3</n>"},
		"copyList":           {body: edit("copyList", "$in.p/item[2]", "$out.p/item"), want: "<a>hello</a><n>3</n><item>y</item>"},
		"remove":             {body: echo + assign(`<extensionAssignOperation><bpelx:remove><bpelx:target>$out.p/item</bpelx:target></bpelx:remove></extensionAssignOperation>`), want: "<a>hello</a><n>3</n>"},
		"copyList amid text": {body: amidText("$out.p/b[1]"), want: "1<b>3</b>2<b/>4"},
		"copyList over two":  {body: amidText("$out.p/b"), want: "1<b>3</b>24"},
		"in 1.1": {version: version11, want: whole + "<a>hello</a>", body: echo +
			assign(`<bpelx:append><bpelx:from variable="in" part="p" query="/t:in/a"/><bpelx:to variable="out" part="p" query="/t:out"/></bpelx:append>`)},
		"insertMissingToData":  {body: `<assign><copy bpelx:insertMissingToData="yes"><from>1</from><to>$out.p/a</to></copy></assign>`, want: "<a>1</a>"},
		"countNodes":           {body: gives("ora:countNodes('in', 'p', '/t:in/item')"), want: "2"},
		"guid":                 {body: gives("oraext:generate-guid()"), want: "[0-9a-f]{32}"},
		"dates":                {body: gives("concat(xp20:format-dateTime(xp20:add-dayTimeDuration-to-dateTime('2020-01-31T00:00:00', 'P1D'), '[Y0001]-[M01]'), ' ', xp20:current-dateTime())"), want: `2020-02 \d{4}-.*`},
		"remoteFault":          {body: caught(`<catch faultName="bpelx:remoteFault">`+gives("1")+`</catch>`, assign(cp("'down'", "$in.p"))+invoke), want: "1"},
		"doXSLTransformForDoc": {body: gives("ora:doXSLTransformForDoc('xsl/a.xsl', $in.p, 'more.p', $in.p)"), files: xsl, want: "hello3"},
		"processXSLT":          {body: gives("ora:processXSLT('xsl/a.xsl', bpel:getVariableData('in', 'p'))"), files: xsl, want: "hello"},
		"strings": {
			body: gives("concat(oraext:left-trim('  a'), oraext:right-trim('b  '), oraext:index-within-string('abab', 'b'), oraext:last-index-within-string('abab', 'b'), " +
				"oraext:compare-ignore-case('A', 'a'), oraext:create-delimited-string($in.p/item, ','), ora:getNodeValue($in.p/n), ora:getProcessId())"),
			want: "ab130x,y3Test",
		},
		"a Java import": {head: `<bpelx:exec import="java.util.*"/>`, body: `<assign bpelx:skipCondition="true()">` + cp("2", "$in.p") + `</assign>` + gives("$in.p/a"), want: "hello"},
	})
}

func TestWhatCannotRun(t *testing.T) {
	const way = "cannot run here; \\w+"
	try(t, "", map[string]sample{
		"embedded Java":      {body: `<extensionActivity><bpelx:exec name="a" language="java">x();</bpelx:exec></extensionActivity>`, fails: "embedded Java " + way},
		"E4X":                {dialect: dialect.ODE, body: assign(`<extensionAssignOperation><js:snippet xmlns:js="http://ode.apache.org/extensions/e4x"/></extensionAssignOperation>`), fails: `E4X\) ` + way},
		"XQuery":             {dialect: dialect.ODE, body: `<assign><copy><from expressionLanguage="urn:oasis:names:tc:wsbpel:2.0:sublang:xquery1.0">let $a := 1 return $a</from><to>$out.p</to></copy></assign>`, fails: "XQuery " + way},
		"a human task":       {dialect: dialect.ODE, body: `<extensionActivity><b4p:peopleActivity/></extensionActivity>`, fails: "human task " + way},
		"external variables": {vars: `<variable name="v" element="t:in" xvar:id="row"/>`, fails: "external variable " + way},
		"XA":                 {attrs: `sxtx:atomic="yes"`, fails: "XA transaction " + way},
		"MTOM": {
			dialect: dialect.ODE, body: gives("1"), want: "1", warns: `test.wsdl:\d+:\d+.*MTOM ` + way,
			wsdl: service("http://127.0.0.1:1/", "") + `<Policy xmlns="urn:policy"><OptimizedMimeSerialization/></Policy>`,
		},
	})
}

func FuzzDialects(f *testing.F) {
	f.Add(`<switch><case condition="bpel:getVariableData('in', 'p', '/a')"><terminate/></case></switch>`, uint8(5))
	f.Add(`<assign><bpelx:remove><bpelx:target>$out.p</bpelx:target></bpelx:remove><sxt:trace><sxt:log><from>1</from></sxt:log></sxt:trace></assign>`, uint8(1))
	f.Add(caught(`<catch faultName="t:a" faultVariable="in"/>`, `<forEach counterName="i"/><invoke messageExchange="m"/>`), uint8(0))
	f.Fuzz(func(t *testing.T, body string, choice uint8) {
		s := sample{
			body: body, dialect: []dialect.Name{dialect.ODE, dialect.OpenESB, dialect.Oracle}[choice%3],
			version: []string{"", version11, draft}[choice/3%3],
		}
		if found, findings := s.read(); len(found) == 0 && !findings.HasErrors() {
			t.Error("the process is refused with no error")
		}
	})
}
