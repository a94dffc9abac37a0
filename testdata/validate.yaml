processes: {LoanApproval: {validate: requests}}
