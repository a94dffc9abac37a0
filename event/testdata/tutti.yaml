listeners:
  - {type: announce, events: [BP-COMPLETE], heading: "done:"}
