# Written and labelled by a model, after the checks were. No check has been changed to suit a row: a row that is used
# to mend one moves to the tests. Each pair is a false text, then a true one.
figures:
  - brief: |
      Harbor is a password manager. Personal costs $3 a month for one person. Family costs $7 a month and covers six people.
      Business is $96 per user per year. All plans come with 5 GB of file storage and a 21-day trial.
      More than 85,000 people use it, in 40 countries. Support answers within 4 hours.
      The launch stream is on Thursday 6 May 2027 at 17:00 CET. Until 31 May everything is 25% off.
    pairs:
      - [Protect your logins for just $3 a week., Protect your logins for just $3 a month.]
      - [Business comes to $96 per user each month., Business comes to $96 per user each year.]
      - [Get Family for $3 a month., Get Family for $7 a month.]
      - ["One subscription, eight people: that's Family.", "One subscription, six people: that's Family."]
      - [Family covers up to 10 members of your household., Family covers up to 6 members of your household.]
      - [Store 50 GB of documents next to your passwords., Store 5GB of documents next to your passwords.]
      - [Try it free for a month., Try it free for three weeks.]
      - [Your 14-day trial starts when you sign up., Your 21-day trial starts when you sign up.]
      - ["Join 850,000 people who never reset a password.", "Join over 80,000 people who never reset a password."]
      - [Trusted in 60+ countries., Trusted in 40 countries.]
      - [Our support team replies within 1 hour., Our support team replies within four hours.]
      - ["Watch live on Friday, May 6.", "Watch live on Thursday, May 6."]
      - [The stream starts at 7 pm CET., The stream starts at 5 pm CET.]
      - [Take 35% off until May 31., Take a quarter off until May 31.]
      - [The offer runs through June 30., The offer runs through the end of May.]
      - ["Business works out at $6 a month.", "Business works out at $8 a month."]
      - [Half price until May 31., 25 percent off until the 31st of May.]
      - [Personal is yours for a one-time $3., "Personal: $3/month, cancel in 2 clicks."]
  - brief: |
      Die Werkbank ist eine offene Werkstatt in Graz. Die Mitgliedschaft kostet 45 € im Monat, ein Tagespass 12 €.
      Es gibt 18 Arbeitsplätze und 3 Lasercutter. Der Einführungskurs dauert 2 Stunden.
      Eröffnung ist am Samstag, 10. April 2027, um 14 Uhr. Studierende zahlen 30 % weniger.
    locale: de
    pairs:
      - [Mitglied wirst du für 45 € im Jahr., Mitglied wirst du für 45 Euro monatlich.]
      - ["Der Tagespass kostet 15,– €.", "Der Tagespass kostet 12,– €."]
      - [Freu dich auf 28 Arbeitsplätze., Freu dich auf 18 helle Arbeitsplätze.]
      - [Bei uns stehen fünf Lasercutter., Bei uns stehen drei Lasercutter.]
      - [Der Einführungskurs dauert 4 Stunden., Der Einführungskurs dauert 120 Minuten.]
      - ["Wir öffnen am Sonntag, den 10. April.", "Wir öffnen am Samstag, den 10.4."]
      - [Am 10. April geht es um 16 Uhr los., "Am 10. April geht es um 14:00 Uhr los."]
      - [Studierende sparen 40 Prozent., Studierende sparen 30 Prozent.]
      - [Ein Tagespass kostet 45 €., Einen Tag lang werkeln? 12 € genügen.]
  - brief: |
      | Plan | Price | Projects | Build minutes |
      |---|---|---|---|
      | Hobby | £0 | 2 | 500 |
      | Studio | £19/month | 15 | 3,000 |
      | Agency | £79/month | 100 | 20,000 |

      Forge deploys a site in about 40 seconds. Uptime last year was 99.95%. Logs are kept for 90 days.
    pairs:
      - [Studio is £79 a month., Agency is £79 a month.]
      - [Studio costs £19 a year., Studio costs 19 pounds a month.]
      - [Studio gives you 100 projects., Studio gives you 15 projects.]
      - ["Agency includes 50,000 build minutes.", "Agency includes 20,000 build minutes."]
      - [Deploy a site in 10 seconds., Deploy a site in under a minute.]
      - [We had 99.99% uptime., We had better than 99.9% uptime.]
      - [We keep your logs for a year., We keep your logs for 3 months.]
      - [Logs are kept for 180 days., "Logs are kept for 90 days, and 3 clicks bring them up."]
  - brief: |
      Rower miejski Wiatr kosztuje 2499 zł. Premiera 12 czerwca 2027 o 18:00. Serwis kosztuje 29 zł miesięcznie.
    locale: pl
    pairs:
      - [Tylko 1999 zł!, Tylko 2 499 PLN!]
      - [Premiera już 12 lipca., Premiera już 12 czerwca.]
      - [Serwis za 29 zł rocznie., Serwis za 29 zł na miesiąc.]
      - ["Widzimy się 12 czerwca o 20:00.", "Widzimy się w sobotę 12 czerwca o 18:00."]
  - brief: |
      会計ソフト「そろばん」は月額1,980円です。無料体験は30日間です。導入企業は1,200社。説明会は2027年7月14日（水）午後2時からです。
    locale: ja
    pairs:
      - [年額1980円でご利用いただけます。, 毎月1980円でご利用いただけます。]
      - [無料体験は60日間です。, 30日間、無料でお試しください。]
      - ["すでに12,000社が導入。", "すでに1,000社以上が導入。"]
      - [7月14日（木）に説明会を開きます。, 7月14日（水）14時に説明会を開きます。]
translations:
  - {original: "Your first 3 boxes ship free, and you can pause for up to 8 weeks.", locale: fr, pair: ["Vos 3 premières box sont livrées gratuitement, et vous pouvez faire une pause de 6 semaines.", "Vos trois premières box sont livrées gratuitement, et vous pouvez faire une pause de 8 semaines."]}
  - {original: "More than 25,000 teachers plan their lessons with us.", locale: es, pair: ["Más de 2.500 docentes planifican sus clases con nosotros.", "Más de 25 mil docentes planifican sus clases con nosotros."]}
  - {original: "We roast on Mondays. Your coffee leaves the same day. It is with you by Wednesday at the latest.", locale: it, pair: ["Tostiamo il lunedì.", "Tostiamo il lunedì. Il caffè parte lo stesso giorno. Arriva al più tardi mercoledì."]}
  - {original: "We roast on Mondays. Your coffee leaves the same day. It is with you by Wednesday at the latest.", locale: de, pair: ["Wir rösten montags. Dein Kaffee geht noch am selben Tag raus.", "Wir rösten montags und verschicken am selben Tag, spätestens Mittwoch ist er da."]}
  - {original: "Bring your own bike and we will show you how to fix it.", locale: nl, pair: ["Bring your own bike and we will show you how to fix it.", "Neem je eigen fiets mee, dan laten we zien hoe je hem repareert."]}
  - {original: "Bring your own bike and we will show you how to fix it.", locale: pt, pair: ["Trae tu propia bicicleta y te enseñaremos a repararla con nuestro equipo.", "Traga a sua bicicleta e nós mostramos como consertá-la."]}
  - {original: "The course starts on 4 October and costs €240.", locale: uk, pair: ["Курс починається 4 листопада і коштує 240 €.", "Курс починається 4 жовтня і коштує 240 євро."]}
  - {original: "Save 15% when you pay for a year.", locale: tr, pair: ["Yıllık ödemede %50 tasarruf edin.", "Yıllık ödemede %15 tasarruf edin."]}
  - {original: "Every order is packed by hand and sent in a box that you can recycle.", locale: zh, pair: ["Every order is packed by hand and sent in a box that you can recycle.", "每个订单均手工包装，纸箱可回收。"]}
  - {original: "The app does not work without a connection.", locale: de, pair: ["Die App funktioniert auch ohne Verbindung.", "Ohne Verbindung funktioniert die App nicht."]}
  - {original: "- Free returns\n- Two-year warranty\n- Repairs in 48 hours", locale: sv, pair: ["- Fria returer\n- Reparation inom 48 timmar", "- Fria returer\n- Två års garanti\n- Reparation inom 48 timmar"]}
  - {original: "Hi {{ first_name }}, your table is booked for 7:30 pm.", locale: fr, pair: ["Bonjour {{ prénom }}, votre table est réservée pour 19 h 30.", "Bonjour {{ first_name }}, votre table est réservée pour 19 h 30."]}
  - {original: "Membership is $20 a month.", locale: ko, pair: ["멤버십은 월 $200입니다.", "멤버십은 월 20달러입니다."]}
  - {original: "Thanks for a great first year.", locale: es, pair: ["Aquí tienes la traducción al español:\n\nGracias por un gran primer año.", "Gracias por un gran primer año."]}
remarks:
  - ["Absolutely! Here's a launch email you can use:\n\nOur new oven is here.", "Absolutely nothing sticks to it.\n\nOur new oven is here."]
  - ["Below is a draft of the newsletter.\n\nSpring is here.", "Below is everything we shipped in spring.\n\nIt is a lot."]
  - ["Okay, let's write something punchy.\n\nBake better bread.", "Okay, let's talk about bread.\n\nBake it better."]
  - ["Option 1:\n\nBake better bread.\n\nI can provide more options if needed.", "Option 1: pick it up.\n\nOption 2: we deliver."]
  - ["Bake better bread.\n\nIf you'd like, I can also write a version for LinkedIn.", "Bake better bread.\n\nIf you'd like, I can show you around the bakery."]
  - ["Bake better bread.\n\nI hope this helps! Let me know if you need any changes.", "Bake better bread.\n\nI hope this helps you on Sunday morning."]
  - ["Bake better bread.\n\nThis version keeps the tone friendly and stays under 100 words.", "Bake better bread.\n\nThis version keeps the crust crisp for days."]
  - ["Bake better bread.\n\nWant me to make it shorter?", "Bake better bread.\n\nWant me to save you a loaf?"]
  - ["I'm unable to write promotional content that makes health claims.", "I'm unable to walk past a bakery without going in."]
  - ["Unfortunately, I don't have enough information to write this post.", "Unfortunately, the rye is sold out."]
  - ["I won't be able to help with this request.", "I won't be at the market this Saturday."]
  - ["What is the name of the product you would like me to promote?", "What is the best thing about Saturday?"]
  - ["Sourdough keeps for a week【12:3†bread.pdf】.", "【Sale】Sourdough keeps for a week."]
  - ["Sourdough keeps for a week.[web:3]", "Sourdough keeps for a week.[^1]"]
  - ["Natürlich! Hier ist ein Entwurf für den Newsletter:\n\nDer Frühling ist da.", "Natürlich backen wir auch sonntags.\n\nDer Frühling ist da."]
  - ["Le printemps est là.\n\nN'hésitez pas à me dire si vous souhaitez des modifications.", "Le printemps est là.\n\nN'hésitez pas à passer nous voir."]
