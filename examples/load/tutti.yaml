processes:
  Shopper:
    links:
      shop:
        session: true

load:
  stages:
    - {duration: 10s, users: 200}
    - {duration: 15s, users: 200}
    - {duration: 5s, users: 0}
  think: 200ms-1s
  data_rows: accounts.csv
  reuse_rows: true
  thresholds:
    - p99<500ms
    - errors<1%
    - buy:p95<250ms
