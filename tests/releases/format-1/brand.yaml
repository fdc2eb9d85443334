company_name: Tally
address: 1 Example Street, Springfield
sender: mailchimp
voice: Plain and warm.
primary_color: '#1F5C45'
