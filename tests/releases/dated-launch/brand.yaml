company_name: Tally
address: 1 Example Street, Springfield
sender: mailchimp
theme: editorial
typography: smart
