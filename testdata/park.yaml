partners: {on_failure: park}
