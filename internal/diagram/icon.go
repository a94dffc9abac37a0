package diagram

const (
	ring = "M2 8a6 6 0 1 0 12 0a6 6 0 1 0-12 0"
	tick = "M4.5 8.3l2.4 2.4 4.6-5.2"
	miss = "M5 5l6 6M11 5l-6 6"
)

// Icon returns the SVG path, 16 units square and to be stroked, of a kind of
// activity or a [State].
func Icon(name string) string {
	switch name {
	case "receive":
		return "M1.5 8h9M7.5 5l3 3-3 3M10 2.5h4v11h-4"
	case "reply":
		return "M6 3L2 7l4 4M2 7h8a4 4 0 0 1 4 4v2"
	case "invoke":
		return "M2 5h11M10.5 2.5L13 5l-2.5 2.5M14 11H3M5.5 8.5L3 11l2.5 2.5"
	case "assign":
		return "M3 6h10M3 10h10"
	case "validate":
		return "M2.5 2.5h11v11h-11z" + tick
	case "wait":
		return ring + "M8 4.5V8l2.5 1.5"
	case "throw", "rethrow":
		return "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z"
	case "exit":
		return ring + "M6 6h4v4H6z"
	case "compensate", "compensateScope":
		return "M8 4v8L2 8zM14 4v8L8 8z"
	case "sequence":
		return "M8 2v12M4.5 10.5L8 14l3.5-3.5"
	case "flow":
		return "M2 3h12M4 3v10M8 3v10M12 3v10"
	case "if":
		return "M8 1.5L14.5 8 8 14.5 1.5 8z"
	case "pick":
		return "M8 1.5L14.5 8 8 14.5 1.5 8zM8 6v4M6 8h4"
	case "while", "repeatUntil", "forEach":
		return "M13.5 8a5.5 5.5 0 1 1-2-4.2M12 1v3.2H8.8"
	case "scope":
		return "M5.5 2.5h-3v11h3M10.5 2.5h3v11h-3"
	case "process":
		return "M5.5 2h5v4h-5zM1.5 10h5v4h-5zM9.5 10h5v4h-5zM8 6v2M4 10V8h8v2"
	case "initial":
		return ring + "M6.5 5.5v5l4-2.5z"
	case "final":
		return ring + "M5.5 8a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0"
	case "link", string(unset):
		return "M8 3v9M5 9l3 3 3-3"
	case string(Done), string(True):
		return tick
	case string(Faulted), string(False):
		return miss
	case string(Dead):
		return "M4.5 8h7"
	case string(Terminated):
		return "M5.5 5.5h5v5h-5z"
	case string(Running):
		return "M6 4.5v7L11.5 8z"
	case string(Waiting):
		return "M5 4h6L5 12h6z"
	case string(Failed):
		return "M8 4v4.5M8 11.5v.2"
	case string(Paused):
		return "M6 4.5v7M10 4.5v7"
	case string(Pending):
		return "M3.5 8h.2M8 8h.2M12.5 8h.2"
	}
	return ring
}
