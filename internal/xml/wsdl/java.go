package wsdl

// JavaNamespace is that of the Java binding of Apache WSIF.
const JavaNamespace = "http://schemas.xmlsoap.org/wsdl/java/"

// JavaPort is a port that is a class, called in process.
type JavaPort struct {
	Class string
	// Methods has the methodName of each operation that states one.
	Methods map[string]string
}

// JavaPorts returns those of a port type.
func (d *Definitions) JavaPorts(t *PortType) []JavaPort {
	var ports []JavaPort
	for _, p := range d.Ports(t) {
		address, ok := p.child(JavaNamespace, "address")
		if !ok {
			continue
		}
		port := JavaPort{Class: address.get("className"), Methods: map[string]string{}}
		for _, o := range p.Binding.Operations {
			if method, ok := o.child(JavaNamespace, "operation"); ok && method.Has("methodName") {
				port.Methods[o.Name] = method.get("methodName")
			}
		}
		ports = append(ports, port)
	}
	return ports
}
