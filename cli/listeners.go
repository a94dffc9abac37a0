package cli

import _ "github.com/tutti/tutti/listener" // the command knows every type
