<login xmlns="urn:example:shop"><account>${row.account}</account></login>
