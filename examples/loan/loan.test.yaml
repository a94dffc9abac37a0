# Run with: tutti test examples/loan
scenarios:
  - name: a small loan at low risk is approved at once
    steps:
      - send: apply
        message: {name: Ada, amount: 2000, income: 48000}
        expect: [approved = 'true', reason = 'a small loan at low risk']
      - instance: LoanApproval
        ran: assess
        not_ran: underwrite

  - name: a small loan at high risk goes to underwriting
    mocks:
      - call: assessor.assess
        reply: {level: high}
    steps:
      - send: apply
        message: {name: Ada, amount: 2000, income: 48000}
        expect: reason = 'we lend up to 24000 on this income'

  - name: a large loan is not assessed
    steps:
      - send: apply
        message: {name: Ada, amount: 30000, income: 48000}
        expect: approved = 'false'
      - calls: assessor.assess
        count: 0

  - name: a loan of nothing is invalid
    steps:
      - send: apply
        message: {name: Ada, amount: 0, income: 48000}
        fault: invalid
        expect: contains(reason, 'above zero')
