company_name: Larder
primary_color: "#1F5C45"
secondary_color: "#E9A23B"
font_family: Inter, Helvetica, Arial, sans-serif
footer_text: Larder is recipe costing for independent kitchens.
address: 12 Example Street, Portland, OR 97201
sender: mailchimp
domains: [example.com]
utm:
  campaign: spring-launch

voice: Plain, warm and specific, like a chef talking to another chef. Short sentences. No hype.
banned: [revolutionary, game-changer, seamless, unlock]
glossary:
  spellings:
    email: [e-mail]
  never_translate: [Larder]
